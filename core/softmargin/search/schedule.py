"""Runs each stage's tasks, here or across workers, within the job's time and with its progress."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from softmargin.errors import InvalidInputError
from softmargin.search.results import Fitted, HeldOutVotes
from softmargin.search.tasks import Task, TaskRunner

Progress = Callable[[float, str], None]  # hears the share done and the stage, and may raise to cancel
Distribute = Callable[[list[bytes]], list[bytes]]  # has each task run by `Trainer.run_task`, on any worker

# Steps × rows that take about a fifth of a second. A smaller task does not repay a message.
_WORTH_DISTRIBUTING = 5_000_000
_OVERRUN = 1.4  # of the time limit, at which a job that has no model yet gives up
_LEAST_PATIENCE = 7.0  # seconds; the smallest model can take longer than a very short limit


class Stage(NamedTuple):
    name: str
    starts_at: float  # as progress
    ends_at: float
    deadline: float  # as a share of the time limit


PREPARING = Stage("preparing", 0.0, 0.0, 0.0)
FIRST_HEAT = Stage("searching", 0.0, 0.1, 0.15)
SECOND_HEAT = Stage("searching", 0.1, 0.2, 0.25)
THIRD_HEAT = Stage("searching", 0.2, 0.25, 0.3)
LAST_HEAT = Stage("searching", 0.25, 0.3, 0.33)
SEARCHING = Stage("searching", 0.3, 0.7, 0.55)
REFINING = Stage("searching", 0.7, 0.8, 0.55)
FITTING = Stage("fitting", 0.8, 0.95, 0.85)
MEASURING = Stage("measuring", 0.95, 0.95, 1.0)


class Clock:
    """A job's progress and its time."""

    def __init__(self, time_limit: float | None) -> None:
        self._began, self.time_limit = time.monotonic(), time_limit or math.inf
        self.progress: Progress = lambda share, stage: None
        self.begin(PREPARING)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def begin(self, stage: Stage, tasks: int = 1) -> None:
        self._stage, self._tasks, self._tasks_done = stage, tasks, 0.0
        self.tick()

    def tick(self, tasks_done: float = 0.0, progress: Progress | None = None) -> None:
        """Long work calls this every second at least. It raises if the job is to end."""
        self._tasks_done += tasks_done
        stage, done = self._stage, min(self._tasks_done / self._tasks, 1)
        (progress or self.progress)(stage.starts_at + done * (stage.ends_at - stage.starts_at), stage.name)
        if stage is not MEASURING and self.elapsed > max(_OVERRUN * self.time_limit, _LEAST_PATIENCE):
            raise InvalidInputError(
                f"No model of this table is possible within the `time_limit` of {self.time_limit:g} seconds. "
                "Allow more time, or ask for less: fewer rows or folds, or a quicker learner."
            )

    def seconds_left(self) -> float:
        """Of this stage's time."""
        return self._stage.deadline * self.time_limit - self.elapsed

    def has_time(self) -> bool:
        self.tick()
        return self.seconds_left() > 0


class Schedule:
    def __init__(self, runner: TaskRunner, clock: Clock, distribute: Distribute | None = None) -> None:
        self.runner, self.clock, self._distribute = runner, clock, distribute
        self.labeller_weights: list[float] | None = None  # for every task from now on

    def run(self, stage: Stage, tasks: list[Task]) -> list[Any]:
        """A `Fitted` for each task on all rows, `HeldOutVotes` for each on a fold, or None if skipped."""
        sample = self.runner.sample
        self.clock.begin(stage, len(tasks))
        tasks = [task.model_copy(update={"labeller_weights": self.labeller_weights}) for task in tasks]
        work = sum(task.steps(sample) * min(task.heat or len(sample), len(sample)) for task in tasks)
        if self._distribute and len(tasks) > 1 and work >= _WORTH_DISTRIBUTING * len(tasks):
            messages = [self._timed(task, len(tasks)).model_dump_json().encode() for task in tasks]
            return [
                task.load_result(data, sample)
                for task, data in zip(tasks, self._distribute(messages), strict=True)
            ]

        def run_here(number: int) -> Fitted | HeldOutVotes | None:
            if tasks[number].is_optional and not self.clock.has_time():
                return None
            # A task's time is set as it starts, so it inherits what those before it did not need.
            return self.run_task(self._timed(tasks[number], len(tasks) - number))

        return self.runner.threads.map(run_here, range(len(tasks)))

    def run_task(self, task: Task, progress: Progress | None = None) -> Fitted | HeldOutVotes:
        step = 1 / task.steps(self.runner.sample)
        return self.runner.run(task, lambda: self.clock.tick(step, progress))

    def _timed(self, task: Task, tasks_left: int) -> Task:
        if math.isinf(seconds := self.clock.seconds_left()):
            return task
        return task.model_copy(update={"seconds": min(self.runner.threads.count / tasks_left, 1) * seconds})
