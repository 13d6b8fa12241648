"""Watches a worker's pool from its main process. Celery only replaces dead processes, and without end."""

import signal
import threading
from collections.abc import Callable

from billiard import active_children

from worker.chores import surviving

_POLL_SECONDS = 0.1
_SPARE_DEATHS = 2  # beyond the death of the whole pool at once


class PoolWatch(threading.Thread):
    """Calls `on_death(pid, how)` for each death, and `on_failure(how)` if new processes keep dying cold."""

    def __init__(
        self,
        size: int,
        on_death: Callable[[int, str], None],
        on_failure: Callable[[str], None],
        stopping: threading.Event,
    ) -> None:
        super().__init__(name="pool watch", daemon=True)
        self._most_deaths = size + _SPARE_DEATHS
        self._on_death, self._on_failure, self._stopping = on_death, on_failure, stopping
        self._deaths = 0  # since a process last warmed up

    def note_warm(self, *_: object) -> None:
        self._deaths = 0

    def run(self) -> None:
        living = set()
        while not self._stopping.wait(_POLL_SECONDS):
            with surviving("Watching the pool"):
                living.update(active_children())
                for process in [process for process in living if process.exitcode is not None]:
                    living.remove(process)
                    self._report(process.pid, describe_exit(process.exitcode))

    def _report(self, pid: int, how: str) -> None:
        if self._stopping.is_set():
            return
        self._deaths += 1
        self._on_death(pid, how)
        if self._deaths >= self._most_deaths:
            self._on_failure(how)


def describe_exit(status: int) -> str:
    return signal.Signals(-status).name if -status in set(signal.Signals) else f"status {status}"
