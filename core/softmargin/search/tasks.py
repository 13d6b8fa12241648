"""A search's unit of work. A task is seeded on its own, so any thread or worker gives the same result."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from softmargin.learners.kind import FitContext
from softmargin.learners.sample import Sample
from softmargin.model.summary import Candidate
from softmargin.search.fitting import fit, fit_together
from softmargin.search.folds import Fold
from softmargin.search.results import Fitted, HeldOutVotes
from softmargin.threads import Threads

Made = TypeVar("Made")


class Task(BaseModel):
    candidates: list[Candidate]  # that share their work
    fold: tuple[int, int] | None = None  # its number, and how many were asked for; None fits all rows
    seconds: float | None = None

    def steps(self, sample: Sample) -> int:
        """How many hypotheses it boosts, or else how many direct fits it makes."""
        rounds = self.candidates[0].params.get("rounds")
        return int(rounds) * len(sample.columns) if rounds else len(self.candidates)

    def load_result(self, data: bytes, sample: Sample) -> Fitted | HeldOutVotes:
        return (Fitted if self.fold is None else HeldOutVotes).load(data, sample)


# Gives a `Fitted` for each task on all rows, and `HeldOutVotes` for each on a fold.
RunTasks = Callable[[list[Task]], list[Any]]


class TaskRunner:
    """Runs tasks on one sample. What a learner prepares for a fold serves all of that fold's candidates."""

    def __init__(
        self, sample: Sample, make_folds: Callable[[int], list[Fold]], seed: int, threads: Threads
    ) -> None:
        self.sample, self.seed, self.threads, self._make_folds = sample, seed, threads, make_folds
        self._made: dict[object, Any] = {}
        self._locks: dict[object, threading.Lock] = {}

    def folds(self, count: int) -> list[Fold]:
        return self._once(count, lambda: self._make_folds(count))

    def run(self, task: Task, tick: Callable[[], None]) -> Fitted | HeldOutVotes:
        fold = None if task.fold is None else self.folds(task.fold[1])[task.fold[0]]
        context = FitContext(
            self.sample if fold is None else self.sample[fold.training],
            (self.seed, *(task.fold or (0, 0))),
            self.threads,
            tick,
            task.seconds,
            shared=lambda key, make: self._once((task.fold, key), make),
        )
        if fold is None:
            return fit(context, task.candidates[0])
        members, cut_at = fit_together(context, task.candidates)
        held_out = self.sample.rows[fold.held_out]
        return HeldOutVotes(
            np.array([member.votes(held_out, self.sample.classes) for member in members], np.float32),
            np.array([member.hypotheses.cost(member.weights) for member in members]),
            cut_at,
        )

    def _once(self, key: object, make: Callable[[], Made]) -> Made:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]
