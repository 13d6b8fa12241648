"""The worker that `softmargin serve` runs when it has no broker, and the thread that keeps it up."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Self

from softmargin.errors import SoftmarginError
from store.database import Database
from store.workers import count_workers
from worker.celery_worker import new_worker_id, release_and_announce, run_worker
from worker.chores import surviving
from worker.logs import configure_logging
from worker.pool_watch import describe_exit
from worker.settings import Settings

_RESTART_SECONDS = 1
_LONGEST_PAUSE_SECONDS = 60  # before the restart of a worker that keeps failing
_STOP_SECONDS = 10

logger = logging.getLogger(__name__)


class EmbeddedWorker:
    """Runs a worker for as long as the block does. The worker reads its settings from the environment."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, name="supervisor", daemon=True)

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._process.terminate()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def wait_until_ready(self, database: Database) -> None:
        """Returns when the worker has its kernels. From then on it is restarted if it dies."""
        while not count_workers(database, self._id):
            if self._process.poll() is not None:
                raise SoftmarginError("The worker could not start. The log above says why.")
            time.sleep(0.05)
        self._supervisor.start()

    def _start(self) -> None:
        self._id = new_worker_id()
        # In a session of its own it does not get the terminal's Ctrl-C, so we never mistake that for a crash.
        command = [sys.executable, "-m", __name__, self._id]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)

    def _supervise(self) -> None:
        pause = _RESTART_SECONDS
        while True:
            started, how = time.monotonic(), describe_exit(self._process.wait())
            if time.monotonic() - started > _LONGEST_PAUSE_SECONDS:
                pause = _RESTART_SECONDS
            if self._stopping.wait(pause):
                return
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            logger.error("The worker stopped; starting another", extra={"status": how})
            with surviving("Starting a worker"):
                release_and_announce(self._settings, self._id, f"the worker ended with {how}")
                self._start()


def _stop_with_launcher() -> None:
    os.read(sys.stdin.fileno(), 1)  # the pipe closes however the launcher ends
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    configure_logging(Settings())
    threading.Thread(target=_stop_with_launcher, daemon=True).start()
    run_worker(Settings(), worker_id=sys.argv[1])
