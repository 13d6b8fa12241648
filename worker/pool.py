"""The life of one process in a worker's pool: warming up, checking in, and taking work."""

import logging
import os
import threading
import time

from softmargin.kernel_cache import compiling_alone
from softmargin.warm_up import warm_training
from store.claims import Capacity, claim_job, release_work
from store.database import Database
from store.workers import check_in
from worker.broker import Broker
from worker.chores import surviving
from worker.lease import through_outage
from worker.process import Process
from worker.runtime import threads_for_a_job
from worker.settings import Settings
from worker.shared_fits import join_a_job
from worker.training import run_job

logger = logging.getLogger(__name__)


def start_process(worker_id: str, settings: Settings) -> Process:
    parent = os.getppid()
    with compiling_alone("warm_training"):
        warm_training()
    process_id = f"{worker_id}{os.getpid()}/"
    capacity = Capacity(worker_id, settings.concurrency) if settings.embedded else None
    process = Process(
        process_id,
        capacity,
        settings,
        threads_for_a_job(settings),
        Database(settings.database),
        Broker(settings),
    )
    threading.Thread(target=_stay_checked_in, args=[process, parent], daemon=True).start()
    logger.info("Worker ready", extra={"worker": process_id, "threads": process.threads})
    return process


def take_work(process: Process) -> None:
    """Runs the oldest queued job or, if there is none, takes fits from a running one."""
    claim = through_outage(
        lambda: claim_job(process.database, process.id, process.lease_seconds, process.capacity)
    )
    if claim:
        run_job(process, claim)
        return
    try:
        join_a_job(process)
    except Exception:
        # The owner runs these fits again, and if the fault lies in the job, it is the one to say so.
        logger.warning("Stopped running another worker's fits", exc_info=True)
        through_outage(lambda: release_work(process.database, process.id))


def _stay_checked_in(process: Process, parent: int) -> None:
    while os.getppid() == parent:
        with surviving("Checking in"):
            check_in(process.database, process.id, process.lease_seconds)
        time.sleep(process.lease_seconds / 4)
    os._exit(1)  # on Linux, Celery has already had the kernel end an orphan
