"""Whatever breaks, an accepted job ends with exactly one model, the same as without the fault."""

import re
from contextlib import suppress

import psutil
import pytest

from store.jobs import get_job
from tests.support.programs import is_alive, wait_for
from tests.support.service import Worker
from tests.support.training import ENDLESS, QUICK, SLOW, answer, ended_job, predict, scores, start_job, train


@pytest.fixture(scope="module")
def undisturbed(shared_cluster, client, dataset):
    shared_cluster.start()
    return scores(client, train(client, "undisturbed", dataset, SLOW)["model"])


@pytest.fixture
def submit(cluster, client, dataset, request):
    return lambda fields=SLOW: start_job(client, request.node.name[:64], dataset, fields)


@pytest.fixture
def check(cluster, client, undisturbed):
    def check(job_id, crashes):
        assert ended_job(client, job_id)["state"] == "succeeded"
        job = get_job(cluster.database, job_id)
        assert answer(client.get(f"/models/{job.name}/versions"))["total"] == 1
        assert scores(client, job.model) == undisturbed
        assert job.crashes == crashes

    return check


def test_a_pool_process_is_killed(cluster, submit, check):
    job = submit()
    cluster.holder(job)[1].kill()
    check(job, crashes=1)


def test_a_worker_is_killed_and_its_pool_dies_with_it(cluster, submit, check):
    job = submit()
    worker, process = cluster.holder(job)
    worker.process.kill()
    wait_for(lambda: not is_alive(process))
    check(job, crashes=1)


def test_a_worker_that_is_shut_down_hands_its_job_back(cluster, submit, check):
    job = submit()
    worker, process = cluster.holder(job)
    worker.stop()
    assert worker.process.returncode == 0
    check(job, crashes=0)
    assert worker.events("Job released")[-1]["job"] == job
    assert not is_alive(process)


def test_a_paused_worker_wakes_after_its_job_went_to_another(cluster, submit, check):
    job = submit()
    worker, _ = cluster.holder(job)
    with worker.paused():
        check(job, crashes=1)
    wait_for(lambda: [event for event in worker.events("Job dropped") if event["job"] == job])
    check(job, crashes=1)


def test_the_api_is_killed(cluster, submit, check):
    job = submit()
    cluster.apis[0].kill()
    cluster.start()
    check(job, crashes=0)


def test_redis_is_restarted_empty(cluster, submit, check):
    with cluster.workers[0].paused(), cluster.workers[1].paused():
        cluster.redis.kill()  # so that no worker's open read can take the message
        cluster.redis.start()
        job = submit()
        cluster.redis.kill()
        cluster.redis.start()
    check(job, crashes=0)


def test_redis_is_down_at_submit(cluster, client, submit, check):
    cluster.redis.kill()
    job = submit()
    assert answer(client.get(f"/jobs/{job}"))["state"] == "queued"
    assert predict(client, "undisturbed").status_code == 200
    cluster.redis.start()
    check(job, crashes=0)


def test_postgres_is_down_from_the_middle_of_a_job_to_past_its_end(cluster, client, submit, check):
    job = submit()
    worker, _ = cluster.holder(job)
    cluster.postgres.stop()
    wait_for(
        lambda: [event for event in worker.events("Waiting for the database") if event.get("job") == job]
    )
    assert predict(client, "undisturbed").status_code == 200
    assert client.get(f"/jobs/{job}").status_code == client.get("/health/ready").status_code == 503
    cluster.start()
    check(job, crashes=0)


def test_postgres_is_read_only_for_longer_than_a_lease(cluster, client, dataset, submit, check):
    job = submit()
    cluster.holder(job)
    with cluster.postgres.read_only():
        wait_for(lambda: answer(client.get("/health/ready"))["workers"] == 0)
        assert answer(client.get("/health/ready")).items() >= {("status", "degraded"), ("writable", False)}
        refused = client.post("/train", json={"name": "refused", "dataset": dataset, "target": "y"})
        assert (refused.status_code, "read-only" in refused.json()["detail"]) == (503, True)
    check(job, crashes=0)
    wait_for(lambda: answer(client.get("/health/ready"))["workers"] == 2)


def test_redis_is_a_replica_for_a_while(cluster, submit, check):
    def reconnections():
        return [worker.log.count("Connection to broker lost") for worker in cluster.workers]

    before = reconnections()
    with cluster.redis.demoted():
        job = submit()
        wait_for(lambda: all(now > then for now, then in zip(reconnections(), before, strict=True)))
    check(job, crashes=0)
    assert all(worker.running for worker in cluster.workers)


def test_a_worker_whose_processes_die_while_warming_up_stops(cluster, tmp_path):
    worker = Worker(tmp_path, cluster.env)
    worker.launch()

    def kill_its_pool():
        with suppress(psutil.NoSuchProcess):
            for member in worker.family():
                if "spawn_main" in " ".join(member.cmdline()) and member.cpu_times().user > 0.2:
                    member.kill()
        return not worker.running

    try:
        wait_for(kill_its_pool)
    finally:
        worker.stop()
    assert worker.process.returncode == 1
    assert "keep ending with SIGKILL while they warm up" in worker.log


def test_a_message_is_delivered_twice(cluster, submit, check):
    job = submit()
    cluster.broker.announce_job(count=3)
    check(job, crashes=0)
    starts = [event["job"] for worker in cluster.workers for event in worker.events("Job started")]
    assert starts.count(job) == 1


def test_a_job_that_keeps_killing_its_process_fails_with_the_reason(cluster, client, submit):
    job = submit()
    for crashes in range(1, 4):
        cluster.holder(job)[1].kill()
        wait_for(lambda crashes=crashes: get_job(cluster.database, job).crashes == crashes)
    ended = ended_job(client, job)
    assert ended["state"] == "failed"
    # With a lease this short, the sweeper may notice before Celery does.
    assert re.search("3 times; the last time, .*(SIGKILL|stopped answering)", ended["error"])


def test_a_cancelled_job_frees_its_workers(cluster, client, dataset, submit):
    job = submit(ENDLESS)
    worker, process = cluster.holder(job)
    wait_for(lambda: answer(client.get(f"/jobs/{job}"))["progress"] > 0)
    assert answer(client.post(f"/jobs/{job}/cancel"))["state"] == "cancelled"
    wait_for(lambda: [event for event in worker.events("Job dropped") if event["job"] == job])
    assert is_alive(process)
    train(client, "after-cancel", dataset, QUICK)
