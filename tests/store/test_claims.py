import pytest

from store.claims import claim_job, fail_job, finish_job, release_work, renew_claim, requeue_lapsed
from store.fits import claim_fit, collect_results, finish_fit, offer_batch, renew_fit, withdraw_fit
from store.jobs import cancel_job, get_job
from store.models import NewVersion
from tests.support.records import LAPSED, LONG, MODEL, at_once, count_rows, submit


def test_each_job_is_claimed_once(database):
    ids = [submit(database).id for _ in range(4)]
    claims = at_once(lambda: claim_job(database, "worker/", LONG), times=10)
    assert sorted(claim.job for claim in claims if claim) == sorted(ids)


def test_a_worker_that_lost_its_claim_can_change_nothing(database):
    job = submit(database)
    submit(database)
    stale = claim_job(database, "paused/", LAPSED)
    assert requeue_lapsed(database) == [job.id]
    current = claim_job(database, "other/", LONG)
    assert current.job == job.id  # it kept its place in the queue

    assert not renew_claim(database, stale, LONG, 0.5, "fitting")
    assert finish_job(database, stale, MODEL, []) is None
    assert withdraw_fit(database, offer_batch(database, stale, [b"task"])) is None
    fail_job(database, stale, "Too late", refused=False)

    assert [finish_job(database, current, MODEL, []) for _ in range(2)] == [1, None]
    assert get_job(database, job.id).model == "churn@1"


def test_a_model_and_its_jobs_success_commit_together(database):
    job = submit(database)
    with pytest.raises(TypeError):
        finish_job(
            database,
            claim_job(database, "worker/", LONG),
            NewVersion(b"model", MODEL.summary, report=None),
            [],
        )
    assert get_job(database, job.id).state == "running"
    assert "versions" not in count_rows(database)


def test_three_crashes_fail_a_job_and_shutdowns_do_not_count(database):
    job = submit(database)
    states = []
    for crash in ["one", None, None, "two", None, "it ran out of luck"]:
        claim_job(database, "host/worker/12/", LONG)
        assert release_work(database, "host/worker/1/", crash="of another process") == []
        release_work(database, "host/worker/", crash=crash)
        states.append(get_job(database, job.id).state)
    assert states == ["queued"] * 5 + ["failed"]
    assert "3 times; the last time, it ran out of luck" in get_job(database, job.id).error


def test_the_owner_gets_every_fit_that_no_other_worker_delivers(database):
    job = submit(database)
    batch = offer_batch(database, claim_job(database, "owner/", LONG), [b"0", b"1", b"2", b"3", b"4"])
    done, silent, _crashed, _busy = (
        claim_fit(database, job.id, holder, lease)
        for holder, lease in [("a/", LONG), ("b/", LAPSED), ("c/", LONG), ("d/", LONG)]
    )
    finish_fit(database, done, b"result")
    finish_fit(database, done, b"result")
    release_work(database, "c/", crash="killed")

    assert [withdraw_fit(database, batch) for _ in range(4)] == [1, 2, 4, None]
    assert not renew_fit(database, silent, LONG)
    finish_fit(database, silent, b"too late")
    assert collect_results(database, batch, [0, 1, 2, 3, 4]) == {0: b"result"}

    cancel_job(database, job.id)
    assert count_rows(database).keys() == {"jobs", "datasets", "tables", "table_chunks"}


def test_a_waiting_job_comes_before_helping(database):
    job = submit(database)
    offer_batch(database, claim_job(database, "owner/", LONG), [b"task"])
    waiting = submit(database)
    assert claim_fit(database, job.id, "other/", LONG) is None
    cancel_job(database, waiting.id)
    assert claim_fit(database, job.id, "other/", LONG).task == b"task"
