"""Runs a job's waves of tasks, here or across workers."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from softmargin.model.file import load_arrays
from softmargin.search.tasks import Outcome, Task, Workshop

Watch = Callable[[float, str], None]
Spread = Callable[[list[bytes]], list[bytes]]

# Steps × rows that take about a fifth of a second. A smaller task does not repay a message.
_WORTH_SPREADING = 5_000_000


class Stage(NamedTuple):
    name: str
    starts_at: float  # as progress
    ends_at: float
    deadline: float  # as a share of the time limit


SEARCHING = Stage("searching", 0.0, 0.7, 0.65)
REFINING = Stage("searching", 0.7, 0.8, 0.65)
FITTING = Stage("fitting", 0.8, 0.95, 0.9)


class Schedule:
    def __init__(self, workshop: Workshop, began: float, time_limit: float | None) -> None:
        self._workshop, self._began, self._time_limit = workshop, began, time_limit
        self._stage, self._tasks, self._tasks_done = SEARCHING, math.inf, 0.0

    def run_wave(self, watch: Watch, spread: Spread | None, stage: Stage, tasks: list[Task]) -> list[Outcome]:
        sample = self._workshop.sample
        self._stage, self._tasks, self._tasks_done = stage, len(tasks), 0.0
        watch(stage.starts_at, stage.name)
        work = sum(task.steps(sample.classes) for task in tasks) * len(sample.labels)
        if spread and len(tasks) > 1 and work >= _WORTH_SPREADING * len(tasks):
            messages = [self._timed(task, len(tasks)).model_dump_json().encode() for task in tasks]
            return [load_arrays(result) for result in spread(messages)]
        # A task's time is set as it starts, so it inherits what those before it did not need.
        return self._workshop.threads.map(
            lambda number: self.run_task(self._timed(tasks[number], len(tasks) - number), watch),
            range(len(tasks)),
        )

    def run_task(self, task: Task, watch: Watch) -> Outcome:
        step = 1 / task.steps(self._workshop.sample.classes)

        def tick() -> None:
            self._tasks_done += step
            stage, done = self._stage, min(self._tasks_done / self._tasks, 1)
            watch(stage.starts_at + done * (stage.ends_at - stage.starts_at), stage.name)

        return self._workshop.run(task, tick)

    def _timed(self, task: Task, tasks_left: int) -> Task:
        if self._time_limit is None:
            return task
        seconds = self._began + self._stage.deadline * self._time_limit - time.monotonic()
        share = min(self._workshop.threads.count / tasks_left, 1)
        return task.model_copy(update={"seconds": share * seconds})
