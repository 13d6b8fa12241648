import subprocess
import sys

import pytest

from store.database import DatabaseUnavailableError
from tests.support.programs import wait_for
from worker.lease import Lease, LeaseLostError


@pytest.mark.parametrize("error", [DatabaseUnavailableError, RuntimeError])
def test_a_lease_outlasts_any_error_and_stops_the_work_when_refused(error):
    reports = []

    def renew(progress, stage):
        reports.append((progress, stage))
        if len(reports) == 1:
            raise error
        return len(reports) < 3

    with Lease(renew, grace_seconds=600) as lease:
        lease.watch(0.5, "searching")
        with pytest.raises(LeaseLostError):
            wait_for(lambda: lease.watch(0.2, "fitting"))
    assert reports[1:] == [(0.5, "fitting")] * 2  # progress never goes back


def test_work_that_ignores_a_cancel_loses_its_process():
    script = "import time, worker.lease as w\nwith w.Lease(lambda *_: False, 0.1): time.sleep(600)"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert ended.returncode != 0
    assert "ending its process" in ended.stderr
