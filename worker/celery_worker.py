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
from billiard.exceptions import WorkerLostError
from billiard.util import get_logger
from celery import Celery, current_app, shared_task, signals
from celery.worker.request import Request

from store.claims import release_work
from store.database import Database, DatabaseUnavailableError
from worker.broker import TASK, Broker, celery_settings
from worker.logs import configure_logging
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
}
_CANNOT_START = signal.SIGUSR1  # from a process of the pool to the main one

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
    app = WorkerApp(changes=celery_settings(settings) | _POOL_SETTINGS | prefetch | own)
    worker = app.WorkController(
        concurrency=settings.concurrency, without_mingle=True, without_gossip=True, without_heartbeat=True
    )
    for stop_signal, status in {signal.SIGTERM: 0, signal.SIGINT: 0, _CANNOT_START: 1}.items():
        signal.signal(stop_signal, partial(_stop, settings, worker_id, status))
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


class WatchedRequest(Request):
    def on_failure(self, exc_info: Any, *arguments: Any, **options: Any) -> None:
        """In the main process: frees a dead process's job now, with the reason, rather than a lease later."""
        if _stopping.is_set():
            return
        super().on_failure(exc_info, *arguments, **options)
        error = getattr(exc_info.exception, "exc", exc_info.exception)
        if isinstance(error, WorkerLostError):
            how = str(error).removeprefix("Worker exited prematurely: ").partition(" Job:")[0]
            config = self.app.conf
            process_id = f"{config.softmargin_worker}{self.worker_pid}/"
            release_and_announce(config.softmargin_settings, process_id, f"its process ended with {how}")


@shared_task(name=TASK, Request=WatchedRequest)
def work() -> None:
    _start_process()()


@signals.worker_process_init.connect
def _warm_up(**_: Any) -> None:
    try:
        _start_process()
    except Exception as error:  # Celery would carry on, with a process that takes messages and does nothing
        logger.exception("A worker process could not start: %s", error)
        os.kill(os.getppid(), _CANNOT_START)


@signals.setup_logging.connect
def _configure_logging(**_: Any) -> None:
    configure_logging(current_app.conf.softmargin_settings)


@cache
def _start_process() -> Callable[[], None]:
    from worker.pool import start_process, take_work  # the main process needs none of the numerical libraries

    config = current_app.conf
    return partial(
        take_work, start_process(f"{config.softmargin_worker}{os.getpid()}/", config.softmargin_settings)
    )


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
