import pytest

from softmargin.errors import ConflictError, QueueFullError
from store.claims import claim_job, fail_job, finish_job, renew_claim
from store.figures import read_job_figures
from store.idempotency import Idempotency
from store.jobs import cancel_job, list_jobs
from store.workers import check_in
from tests.support.records import LAPSED, LONG, MODEL, at_once, count_rows, submit


def test_retries_with_one_key_make_one_job_and_keep_one_table(database):
    key = Idempotency("k\0" * 5000, "request")
    jobs = at_once(lambda: submit(database, idempotency=key, max_queued=1), times=8)
    assert len({job.id for job in jobs}) == 1
    assert count_rows(database) == {"jobs": 1, "datasets": 1, "tables": 1, "table_chunks": 1}
    with pytest.raises(ConflictError, match=jobs[0].id):
        submit(database, idempotency=Idempotency(key.key, "another request"))


def test_the_bound_on_the_queue_holds_under_a_rush(database):
    outcomes = at_once(lambda: submit(database, max_queued=3), times=10)
    assert sum(isinstance(outcome, QueueFullError) for outcome in outcomes) == 7
    assert count_rows(database) == {"jobs": 3, "datasets": 3, "tables": 1, "table_chunks": 1}


def test_a_cancelled_job_never_gets_a_model(database):
    running, queued = submit(database), submit(database)
    claim = claim_job(database, "worker/", LONG)
    for job in (running, queued, queued):
        assert cancel_job(database, job.id).state == "cancelled"

    assert not renew_claim(database, claim, LONG, 0.5, "fitting")
    assert finish_job(database, claim, MODEL, []) is None
    assert claim_job(database, "worker/", LONG) is None
    assert "versions" not in count_rows(database)


def test_an_ended_job_cannot_be_cancelled(database):
    job = submit(database)
    finish_job(database, claim_job(database, "worker/", LONG), MODEL, [])
    with pytest.raises(ConflictError, match="already succeeded"):
        cancel_job(database, job.id)


def test_lists_and_figures_follow_the_jobs(database):
    ids = [submit(database, name=name).id for name in "abab"]
    finish_job(database, claim_job(database, "worker/", LONG), MODEL, [])
    fail_job(database, claim_job(database, "worker/", LONG), "Bad\0row", refused=True)
    check_in(database, "alive/", LONG)
    check_in(database, "gone/", LAPSED)

    def listed(**filters):
        return [job.id for job in list_jobs(database, limit=10, **filters).items]

    assert (listed(), listed(name="b"), listed(name="a", state="queued")) == (ids[::-1], ids[::-2], [ids[2]])
    assert list_jobs(database, limit=1, state="failed").items[0].error == "Bad\0row"
    figures = read_job_figures(database)
    assert figures.states == {"queued": 2, "running": 0, "succeeded": 1, "failed": 1, "cancelled": 0}
    assert figures.runs.buckets[-2:] == figures.waits.buckets[-2:] == [("1800.0", 2), ("+Inf", 2)]
    assert figures.workers == 1
    assert figures.oldest_queued_seconds > 0
