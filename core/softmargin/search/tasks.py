"""A search's unit of work. A task is seeded on its own, so any thread or worker gives the same result."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from softmargin.arrays import Ints
from softmargin.learners.base import Sample
from softmargin.learners.trees.learner import BinnedSample
from softmargin.model.member import vote_columns
from softmargin.model.summary import Recipe
from softmargin.search.fitting import Fitter
from softmargin.search.folds import assign_folds
from softmargin.threads import Threads

Made = TypeVar("Made")
Outcome = dict[str, NDArray[Any]]


class Task(BaseModel):
    recipes: list[Recipe]  # that share one run
    fold: tuple[int, int] | None = None  # to hold out, and of how many; None for a fit on all rows
    seconds: float | None = None

    def steps(self, classes: int) -> int:
        """How many hypotheses it boosts, or else how many least-squares fits it solves."""
        rounds = self.recipes[0].params.get("rounds")
        return int(rounds) * vote_columns(classes) if rounds else len(self.recipes)


class Workshop:
    """Runs tasks on one sample, and bins each fold's rows only once."""

    def __init__(self, sample: Sample, seed: int, threads: Threads) -> None:
        self.sample, self.seed, self.threads = sample, seed, threads
        self._made: dict[object, Any] = {}
        self._locks: dict[object, threading.Lock] = {}

    def folds(self, count: int) -> Ints:
        return self._once(count, lambda: assign_folds(self.sample, count, self.seed))

    def run(self, task: Task, tick: Callable[[], None]) -> Outcome:
        """The final fit's arrays, or each recipe's votes on the held-out rows and its cost."""
        whole = self.sample
        held_out = None if task.fold is None else self.folds(task.fold[1]) == task.fold[0]
        sample = whole if held_out is None else _rows_of(whole, ~held_out)

        def binned() -> BinnedSample:
            return self._once(task.fold, lambda: BinnedSample(sample, self.threads))

        fitter = Fitter(sample, binned, (self.seed, *(task.fold or (0, 0))), self.threads, tick, task.seconds)
        if held_out is None:
            return fitter.fit(task.recipes[0]).arrays()
        members, cut_at = fitter.try_out(task.recipes)
        matrix = whole.matrix[held_out]
        return {
            "votes": np.array([member.votes(matrix, whole.classes) for member in members], np.float32),
            "costs": np.array([member.hypotheses.cost(member.weights) for member in members]),
            "cut_at": np.array([cut_at]),
        }

    def _once(self, key: object, make: Callable[[], Made]) -> Made:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]


def _rows_of(sample: Sample, rows: NDArray[np.bool_]) -> Sample:
    return replace(
        sample,
        matrix=sample.matrix[rows],
        labels=sample.labels[rows],
        sample_weight=sample.sample_weight[rows],
    )
