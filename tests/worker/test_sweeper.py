import time
from contextlib import closing

import pytest

from store.claims import claim_job
from store.database import Database
from store.jobs import get_job
from store.migrate import migrate
from tests.support.programs import wait_for
from tests.support.records import LAPSED, submit
from tests.support.servers import Redis
from worker.broker import Broker
from worker.settings import Settings
from worker.sweeper import Sweeper


@pytest.fixture
def settings(database_url, tmp_path):
    with Redis(tmp_path) as redis:
        yield Settings(database_url=database_url, broker_url=redis.url)


def test_waiting_jobs_are_announced_again_only_when_the_queue_is_empty(database, settings):
    broker = Broker(settings)
    sweeper = Sweeper(database, broker, settings)
    for _ in range(5):
        submit(database)
    for _ in range(3):
        sweeper.sweep()
    assert broker.count_messages() == 5


def test_a_lapsed_job_is_queued_and_announced(database, settings):
    job, broker = submit(database), Broker(settings)
    claim_job(database, "gone/", LAPSED)
    Sweeper(database, broker, settings).sweep()
    job = get_job(database, job.id)
    assert (job.state, job.crashes, broker.count_messages()) == ("queued", 1, 1)


def test_after_an_outage_workers_get_one_lease_to_renew(postgres, tmp_path):
    settings = Settings(database_url=postgres.create_schema(), data_dir=tmp_path, lease_seconds=1)
    with closing(Database(settings.database)) as database:
        migrate(database)
        job = submit(database)
        claim_job(database, "gone/", LAPSED)
        postgres.stop()
        with Sweeper(database, Broker(settings), settings):
            time.sleep(0.3)
            restarted = time.time()
            postgres.start()
            wait_for(lambda: get_job(database, job.id).state == "queued")
            assert time.time() >= restarted + settings.lease_seconds
