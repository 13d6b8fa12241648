"""Runs one job, from its claim to its last state."""

import logging
import time
from functools import partial

from softmargin.errors import ConflictError, SoftmarginError
from softmargin.model.file import dump_model
from softmargin.reports.report import dump_report
from store.claims import Claim, fail_job, finish_job, renew_claim
from store.models import NewVersion
from worker.lease import Lease, LeaseLostError, through_outage
from worker.logs import log_context
from worker.process import Process
from worker.shared_fits import distribute_fits

logger = logging.getLogger(__name__)


def run_job(process: Process, claim: Claim) -> None:
    renew = partial(renew_claim, process.database, claim, process.lease_seconds)
    started = time.perf_counter()
    with log_context(job=claim.job), Lease(renew, process.lease_seconds / 2) as lease:
        logger.info("Job started", extra={"model": claim.name, "threads": process.threads})
        try:
            model = _train(process, claim, lease)
        except LeaseLostError:
            logger.info("Job dropped", extra={"reason": "it was cancelled, or given to another worker"})
        except Exception as error:  # MemoryError too, which would stop the whole worker if it reached Celery
            _fail(process, claim, error)
        else:
            logger.info(
                "Job succeeded", extra={"model": model, "seconds": round(time.perf_counter() - started, 3)}
            )


def _train(process: Process, claim: Claim, lease: Lease) -> str:
    trainer = process.load_trainer(claim.job, claim.dataset, claim.request)
    distribute = partial(distribute_fits, process, claim, lease, trainer)
    trained = trainer.train(lease.watch, distribute if process.settings.shares_fits else None)
    lease.watch(0.99, "saving")
    new = NewVersion(
        dump_model(trained.model), trained.model.summary.model_dump(), dump_report(trained.report)
    )
    warnings = list(dict.fromkeys(claim.warnings + trained.warnings))
    version = through_outage(lambda: finish_job(process.database, claim, new, warnings))
    if version is None:
        raise LeaseLostError
    return f"{claim.name}@{version}"


def _fail(process: Process, claim: Claim, error: Exception) -> None:
    refused, conflict = isinstance(error, SoftmarginError), isinstance(error, ConflictError)
    logger.log(
        logging.INFO if refused else logging.ERROR,
        "Job failed",
        extra={"error": type(error).__name__},
        exc_info=not refused,
    )
    through_outage(
        lambda: fail_job(process.database, claim, _explain(error), refused=refused, conflict=conflict)
    )


def _explain(error: Exception) -> str:
    if isinstance(error, SoftmarginError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Give it more, lower SOFTMARGIN_THREADS, or train on fewer rows."
    return f"Training failed with an internal error. {type(error).__name__}: {error}"
