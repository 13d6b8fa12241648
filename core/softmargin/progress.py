"""Progress on standard error: a bar in a terminal or a notebook, and elsewhere a line for each stage."""

import multiprocessing
import sys
import threading
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

QUIET_SECONDS = 3.0  # shorter work ends before anyone wonders about it


class ProgressDisplay:
    """A context in which `show` reports progress.

    With `verbose` None it appears only once the work has proved long, with True at once, and with False
    never. Lines begin with `title`; without a title there is only the bar.
    """

    def __init__(self, title: str | None, verbose: bool | None) -> None:
        self._title, self._verbose = title, verbose
        self._share: float | None = None
        self._stage = self._printed = ""
        self._visible = False
        self._bar: Progress | None = None
        self._lock = threading.RLock()
        # A timer, because the compiler can run for a minute with no call to `show`.
        self._timer = threading.Timer(QUIET_SECONDS, self._appear)

    def __enter__(self) -> Self:
        if self._verbose is None:
            self._timer.start()
        elif self._verbose:
            self._appear()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._verbose is None:
            self._timer.cancel()
            self._timer.join()
        if self._bar is not None:
            self._bar.stop()

    def show(self, share: float | None, stage: str) -> None:
        """`share` is how much is done, from 0 to 1, or None if that is unknown."""
        with self._lock:
            self._share, self._stage = share, stage
            if self._bar is not None:
                [task] = self._bar.tasks
                task.total = None if share is None else 1  # `update` cannot make a total unknown again
                self._bar.update(task.id, description=stage, completed=share)
            elif self._visible and self._title and stage != self._printed:
                print(f"{self._title}: {stage}", file=sys.stderr, flush=True)
                self._printed = stage

    def _appear(self) -> None:
        console = Console(stderr=True)
        # The processes of a parallel search share one terminal, where their bars would overwrite each other.
        has_screen = (console.is_terminal or console.is_jupyter) and not multiprocessing.parent_process()
        with self._lock:
            self._visible = True
            if has_screen:
                stage = TextColumn("{task.description}", markup=False)
                columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), stage
                self._bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
                self._bar.add_task("", total=None)
                self._bar.start()
            self.show(self._share, self._stage)
