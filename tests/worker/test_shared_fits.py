import pytest
from sqlalchemy import select, text

from store.jobs import get_job
from store.schema import fits
from tests.support.programs import wait_for
from tests.support.records import count_rows
from tests.support.training import QUICK, answer, ended_job, scores, start_job, train

# Four fits that are just large enough to be shared.
SEARCH = {"algorithm": "adaboost_reg", "folds": 4, "params": {"c": 0.1, "rounds": 600, "depth": 3}}


def fits_run_by_others(cluster, job):
    events = (event for worker in cluster.workers for event in worker.events("Ran another worker's fits"))
    return sum(event["fits"] for event in events if event["job"] == job)


@pytest.fixture(scope="module")
def alone(shared_cluster, client, dataset):
    """The model of one worker with one process, which has nobody to wait for."""
    shared_cluster.start()
    with shared_cluster.workers[1].paused():
        return scores(client, train(client, "alone", dataset, SEARCH)["model"])


def test_two_workers_make_the_same_model_as_one(cluster, client, dataset, alone):
    job = train(client, "shared", dataset, SEARCH)
    assert scores(client, job["model"]) == alone
    assert wait_for(lambda: fits_run_by_others(cluster, job["id"])) > 0
    assert not count_rows(cluster.database).keys() & {"fits", "result_chunks"}


@pytest.mark.usefixtures("alone")
def test_a_retraining_keeps_the_reviews_that_it_was_queued_with_on_every_worker(cluster, client):
    def retrain():
        return answer(client.post("/models/alone@1/retrain"))["id"]

    answer(client.post("/models/alone@1/reviews", json={"reviews": [{"row": 0, "label": "yes"}]}))
    with cluster.workers[1].paused():
        by_one = ended_job(client, retrain())
    job = retrain()
    answer(client.post("/models/alone@1/reviews", json={"reviews": [{"row": 0, "label": "no"}]}))
    assert scores(client, ended_job(client, job)["model"]) == scores(client, by_one["model"])
    assert wait_for(lambda: fits_run_by_others(cluster, job)) > 0


def test_the_loss_of_another_worker_costs_only_its_fit(cluster, client, dataset, alone):
    def another_has_a_fit():
        with cluster.database.read() as connection:
            return connection.scalar(select(fits.c.id).where(fits.c.state == "running"))

    job = start_job(client, "deserted", dataset, SEARCH)
    owner, _ = cluster.holder(job)
    wait_for(another_has_a_fit)
    next(worker for worker in cluster.workers if worker is not owner).kill()
    assert scores(client, ended_job(client, job)["model"]) == alone
    assert get_job(cluster.database, job).crashes == 0


def test_a_small_search_is_not_shared(cluster, client, dataset):
    def alter_fits(change):
        with cluster.database.write() as connection:
            connection.execute(text(f"ALTER TABLE fits {change}"))

    alter_fits("ADD CONSTRAINT closed CHECK (false)")  # a job that offered a fit would now fail
    try:
        assert ended_job(client, start_job(client, "small", dataset, QUICK))["state"] == "succeeded"
    finally:
        alter_fits("DROP CONSTRAINT closed")
