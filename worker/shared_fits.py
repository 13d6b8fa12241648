"""Both sides of sharing a batch of fits: the job's own worker, its owner, and the idle workers that join it.

The owner runs every fit that no other worker has taken, so it depends on none of them.
"""

import logging
import time
from contextlib import suppress
from functools import partial

from softmargin.reviews.retrainer import AnyTrainer
from softmargin.threads import Threads
from store.claims import Claim, read_backlog
from store.errors import DatabaseUnavailableError
from store.fits import (
    Fit,
    claim_fit,
    collect_results,
    find_job_with_fits,
    finish_fit,
    offer_batch,
    renew_fit,
    withdraw_fit,
)
from store.jobs import get_job
from worker.lease import Lease, LeaseLostError, through_outage
from worker.logs import log_context
from worker.process import Process

_POLL_SECONDS = 0.03

logger = logging.getLogger(__name__)


def distribute_fits(
    process: Process, claim: Claim, lease: Lease, trainer: AnyTrainer, tasks: list[bytes]
) -> list[bytes]:
    """The tasks' results in order, whoever ran them."""
    threads = Threads(process.threads)
    results: dict[int, bytes] = {}

    def missing() -> list[int]:
        return [position for position in range(len(tasks)) if position not in results]

    def run(position: int) -> None:
        results[position] = trainer.run_task(tasks[position], lease.watch)

    def run_free_fits(batch: str) -> None:
        while (position := withdraw_fit(process.database, batch)) is not None:
            run(position)

    with suppress(DatabaseUnavailableError):
        batch = offer_batch(process.database, claim, tasks)
        process.broker.announce_job()
        while True:
            threads.map(run_free_fits, [batch] * threads.count)
            results.update(collect_results(process.database, batch, missing()))
            if not missing():
                break
            lease.check()
            time.sleep(_POLL_SECONDS)
    threads.map(run, missing())  # none, unless the database went away: then the job goes on alone
    return [results[position] for position in range(len(tasks))]


def join_a_job(process: Process) -> None:
    """Runs the fits of another worker's job, batch after batch, until it ends or there is better to do."""
    job_id = find_job_with_fits(process.database)
    if job_id is None:
        return
    process.broker.announce_job()  # each worker calls the next, so a batch needs only one message
    job = get_job(process.database, job_id)
    if job.dataset is None:
        return
    with log_context(job=job_id):
        trainer = process.load_trainer(job_id, job.dataset, job.request)
        threads = Threads(process.threads)
        fits = 0
        while _is_worth_staying(process, job_id):
            fits += sum(threads.map(partial(_run_offered_fits, process, trainer), [job_id] * threads.count))
            time.sleep(_POLL_SECONDS)
        logger.info("Ran another worker's fits", extra={"fits": fits})


def _is_worth_staying(process: Process, job_id: str) -> bool:
    """Staying between batches spares loading the table again."""
    return (
        not read_backlog(process.database).queued_jobs
        and find_job_with_fits(process.database) in (job_id, None)
        and get_job(process.database, job_id).state == "running"
    )


def _run_offered_fits(process: Process, trainer: AnyTrainer, job_id: str) -> int:
    count = 0
    while fit := claim_fit(process.database, job_id, process.id, process.lease_seconds):
        _run_fit(process, trainer, fit)
        count += 1
    return count


def _run_fit(process: Process, trainer: AnyTrainer, fit: Fit) -> None:
    def renew(_progress: float, _stage: str) -> bool:
        return renew_fit(process.database, fit, process.lease_seconds)

    with suppress(LeaseLostError), Lease(renew, process.lease_seconds / 2) as lease:
        result = trainer.run_task(fit.task, lease.watch)
        through_outage(lambda: finish_fit(process.database, fit, result))
