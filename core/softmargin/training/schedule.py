"""Runs each stage's tasks, here or across workers, within the job's time and with its progress."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from softmargin.search.results import Fitted, HeldOutVotes
from softmargin.search.tasks import Task, TaskRunner

Progress = Callable[[float, str], None]  # hears the share done and the stage, and may raise to cancel
Distribute = Callable[[list[bytes]], list[bytes]]  # has each task run by `Trainer.run_task`, on any worker

# Steps × rows that take about a fifth of a second. A smaller task does not repay a message.
_WORTH_DISTRIBUTING = 5_000_000


class Stage(NamedTuple):
    name: str
    starts_at: float  # as progress
    ends_at: float
    deadline: float  # as a share of the time limit


SEARCHING = Stage("searching", 0.0, 0.7, 0.65)
REFINING = Stage("searching", 0.7, 0.8, 0.65)
FITTING = Stage("fitting", 0.8, 0.95, 0.9)


class Schedule:
    def __init__(self, runner: TaskRunner, began: float, time_limit: float | None) -> None:
        self._runner, self._began, self._time_limit = runner, began, time_limit
        self._stage, self._tasks, self._tasks_done = SEARCHING, math.inf, 0.0

    def run(
        self, progress: Progress, distribute: Distribute | None, stage: Stage, tasks: list[Task]
    ) -> list[Fitted | HeldOutVotes]:
        sample = self._runner.sample
        self._stage, self._tasks, self._tasks_done = stage, len(tasks), 0.0
        progress(stage.starts_at, stage.name)
        work = sum(task.steps(sample) for task in tasks) * len(sample)
        if distribute and len(tasks) > 1 and work >= _WORTH_DISTRIBUTING * len(tasks):
            results = distribute([self._timed(task, len(tasks)).model_dump_json().encode() for task in tasks])
            return [task.load_result(data, sample) for task, data in zip(tasks, results, strict=True)]
        # A task's time is set as it starts, so it inherits what those before it did not need.
        return self._runner.threads.map(
            lambda number: self.run_task(self._timed(tasks[number], len(tasks) - number), progress),
            range(len(tasks)),
        )

    def run_task(self, task: Task, progress: Progress) -> Fitted | HeldOutVotes:
        step = 1 / task.steps(self._runner.sample)

        def tick() -> None:
            self._tasks_done += step
            self.report(progress)

        return self._runner.run(task, tick)

    def report(self, progress: Progress) -> None:
        stage, done = self._stage, min(self._tasks_done / self._tasks, 1)
        progress(stage.starts_at + done * (stage.ends_at - stage.starts_at), stage.name)

    def _timed(self, task: Task, tasks_left: int) -> Task:
        if self._time_limit is None:
            return task
        seconds = self._began + self._stage.deadline * self._time_limit - time.monotonic()
        share = min(self._runner.threads.count / tasks_left, 1)
        return task.model_copy(update={"seconds": share * seconds})
