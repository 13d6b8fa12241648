import psutil

from tests.app.customers import CUSTOMERS, predicted
from tests.support.programs import wait_for
from tests.support.training import answer


def test_a_helper_that_was_killed_is_replaced(service, client, churn):
    answer(client.post("/datasets", json={"rows": CUSTOMERS}))
    children = psutil.Process(service.pid).children()
    helpers = [child for child in children if "--multiprocessing-fork" in child.cmdline()]
    assert helpers
    helpers[0].kill()
    wait_for(lambda: not any(map(psutil.Process.is_running, helpers)))
    assert predicted(client, churn)["model"] == churn
    assert answer(client.post("/datasets", json={"rows": CUSTOMERS}))["rows"] == len(CUSTOMERS)
