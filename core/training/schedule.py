"""Runs waves of tasks, here or across workers, within the time limit, and tells how far the job is."""

import itertools
import time
from collections.abc import Callable

from core.model.file import load_arrays
from core.model.member import vote_columns
from core.search.tasks import Outcome, Task, Workshop

Watch = Callable[[float, str], None]
Spread = Callable[[list[bytes]], list[bytes]]

_SEARCH_SHARE_OF_TIME = 0.6
_FITTING_SHARE_OF_TIME = 0.85
# Rounds × rows × vote columns that take about a third of a second. Smaller tasks do not repay a message.
_WORTH_SPREADING = 10_000_000


class Schedule:
    def __init__(
        self, workshop: Workshop, watch: Watch, spread: Spread | None, ends_at: float | None
    ) -> None:
        self._workshop, self._watch, self._spread = workshop, watch, spread
        self._began, self._ends_at = time.monotonic(), ends_at
        self._progress = 0.0
        self._has_searched = False
        self.was_cut_short = False

    def search(self, tasks: list[Task]) -> list[Outcome]:
        """The first wave always runs, however briefly."""
        seconds = self._seconds_until(_SEARCH_SHARE_OF_TIME)
        if self._has_searched and seconds is not None and seconds <= 0:
            self.was_cut_short = True
            return []
        self._has_searched = True
        outcomes = self._run(tasks, "searching", (self._progress + 0.85) / 2, seconds)
        self.was_cut_short |= any(outcome["cut_at"][0] for outcome in outcomes)
        return outcomes

    def finish(self, tasks: list[Task]) -> list[Outcome]:
        return self._run(tasks, "fitting", 0.95, self._seconds_until(_FITTING_SHARE_OF_TIME))

    def _seconds_until(self, share: float) -> float | None:
        if self._ends_at is None:
            return None
        return self._began + share * (self._ends_at - self._began) - time.monotonic()

    def _run(self, tasks: list[Task], stage: str, goal: float, seconds: float | None) -> list[Outcome]:
        workshop = self._workshop
        if seconds is not None:
            each = seconds * min(workshop.threads.count / len(tasks), 1)
            tasks = [task.model_copy(update={"seconds": each}) for task in tasks]
        rounds = vote_columns(workshop.sample.classes) * sum(task.rounds for task in tasks)
        start, self._progress, done = self._progress, goal, itertools.count()
        self.tick = lambda: self._watch(start + (goal - start) * min(next(done) / rounds, 1), stage)
        self.tick()
        if (
            self._spread
            and len(tasks) > 1
            and rounds * len(workshop.sample.labels) >= _WORTH_SPREADING * len(tasks)
        ):
            return [
                load_arrays(result)
                for result in self._spread([task.model_dump_json().encode() for task in tasks])
            ]
        return workshop.threads.map(lambda task: workshop.run(task, self.tick), tasks)
