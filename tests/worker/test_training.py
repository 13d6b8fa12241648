"""How a job ends when training raises."""

import pytest

from softmargin.errors import InvalidInputError
from store.claims import claim_job
from store.jobs import get_job
from tests.support.records import LONG, submit
from worker.broker import Broker
from worker.process import Process
from worker.settings import Settings
from worker.training import run_job


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("error", "message", "refused"),
    [
        (InvalidInputError("Row 3 holds 'private'."), "Row 3 holds 'private'.", True),
        (MemoryError(), "ran out of memory", False),
        (KeyError("private"), "internal error. KeyError: 'private'", False),
    ],
)
def test_an_error_fails_the_job_and_spares_the_worker(database, error, message, refused):
    class Failing(Process):
        def load_trainer(self, job, dataset, request):
            raise error

    job_id = submit(database).id
    run_job(
        Failing("worker/", None, Settings(), 1, database, Broker(Settings())),
        claim_job(database, "worker/", LONG),
    )
    job = get_job(database, job_id)
    assert (job.state, job.refused) == ("failed", refused)
    assert message in job.error
