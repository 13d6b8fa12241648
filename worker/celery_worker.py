"""The Celery worker: a main process that reads the queue, and a pool of processes that do the work."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, NoReturn
from uuid import uuid4

from billiard import active_children
from billiard.util import get_logger
from celery import Celery, current_app, shared_task, signals

from store.claims import release_work
from store.database import Database
from store.errors import DatabaseUnavailableError
from worker.broker import TASK, Broker, new_app
from worker.logs import configure_logging
from worker.pool_watch import PoolWatch
from worker.settings import Settings

_POOL_SETTINGS = {
    "worker_pool_start_method": "spawn",  # threads and native libraries do not survive a fork
    "worker_prefetch_multiplier": 1,
    "worker_proc_alive_timeout": 3600,  # a new process may have to compile every kernel
    "worker_lost_wait": 0.5,
    "worker_enable_remote_control": False,
    "worker_cancel_long_running_tasks_on_connection_loss": False,
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "broker_channel_error_retry": True,  # in a failover Redis answers, but with an error
}
# From a process of the pool to the main one.
_CANNOT_START = signal.SIGUSR1
_WARM = signal.SIGUSR2

logger = logging.getLogger(__name__)
_stopping = threading.Event()


class WorkerApp(Celery):
    """Unpickling this class brings this module, and so the task, into each process of the pool.

    Celery's `imports` setting would look in the current folder first.
    """

    def on_init(self) -> None:
        self.set_default()


def new_worker_id() -> str:
    return f"{socket.gethostname()}/{uuid4().hex[:8]}/"


def run_worker(settings: Settings, worker_id: str) -> NoReturn:
    """Works until SIGTERM or SIGINT."""
    own = {"softmargin_settings": settings, "softmargin_worker": worker_id}
    prefetch = {"worker_disable_prefetch": not settings.embedded}
    app = new_app(settings, WorkerApp, **_POOL_SETTINGS | prefetch | own)
    worker = app.WorkController(
        concurrency=settings.pool_size, without_mingle=True, without_gossip=True, without_heartbeat=True
    )
    for stop_signal, status in {signal.SIGTERM: 0, signal.SIGINT: 0, _CANNOT_START: 1}.items():
        signal.signal(stop_signal, partial(_stop, settings, worker_id, status))
    watch = PoolWatch(settings.pool_size, partial(_note_death, settings, worker_id), _give_up, _stopping)
    signal.signal(_WARM, watch.note_warm)
    watch.start()
    # Celery's tracker removes the pool's semaphores after _stop, as we intend, and would warn that it did.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:semaphore_tracker")
    get_logger().propagate = True  # or the pool's own messages would bypass our format
    get_logger().setLevel(logging.WARNING)
    worker.start()
    raise SystemExit(1)


def release_and_announce(settings: Settings, prefix: str, crash: str | None = None) -> None:
    """Frees the work of processes that are gone. If the database is down, their leases lapse instead."""
    database = Database(settings.database)
    with suppress(DatabaseUnavailableError):
        for job_id in release_work(database, prefix, crash=crash):
            logger.log(
                logging.WARNING if crash else logging.INFO,
                "Job released",
                extra={"job": job_id, "crash": crash},
            )
            Broker(settings).announce_job()
    database.close()


def _note_death(settings: Settings, worker_id: str, pid: int, how: str) -> None:
    """Frees a dead process's job now, with the reason, rather than a lease later."""
    release_and_announce(settings, f"{worker_id}{pid}/", f"its process ended with {how}")


def _give_up(how: str) -> None:
    logger.error(
        "The worker's processes keep ending with %s while they warm up, most often for want of memory: "
        "give the worker more, or lower SOFTMARGIN_CONCURRENCY.",
        how,
    )
    os.kill(os.getpid(), _CANNOT_START)


@shared_task(name=TASK)
def work() -> None:
    _start_process()()


@signals.worker_process_init.connect
def _warm_up(**_: Any) -> None:
    try:
        _start_process()
    except Exception as error:  # Celery would carry on, with a process that takes messages and does nothing
        logger.exception("A worker process could not start: %s", error)
        os.kill(os.getppid(), _CANNOT_START)
    else:
        os.kill(os.getppid(), _WARM)


@signals.setup_logging.connect
def _configure_logging(**_: Any) -> None:
    configure_logging(current_app.conf.softmargin_settings)


@cache
def _start_process() -> Callable[[], None]:
    from worker.pool import start_process, take_work  # the main process needs none of the numerical libraries

    config = current_app.conf
    return partial(take_work, start_process(config.softmargin_worker, config.softmargin_settings))


def _stop(settings: Settings, worker_id: str, status: int, *_: object) -> None:
    """Ends the pool and hands its jobs back. A job may have hours to go, and holds nothing worth saving."""
    if _stopping.is_set():
        return
    _stopping.set()
    for child in active_children():
        with suppress(ProcessLookupError):
            os.kill(child.pid, signal.SIGKILL)
    release_and_announce(settings, worker_id)
    logger.info("Worker stopped")
    os._exit(status)
