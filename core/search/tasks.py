"""A search's unit of work. Each task is seeded on its own, so it gives the same result on any thread or worker."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from core.arrays import Ints
from core.learners.base import Sample
from core.learners.trees.learner import BinnedSample
from core.model.summary import Recipe
from core.search.fitting import Fitter
from core.threads import Threads

Outcome = dict[str, NDArray[Any]]


class Task(BaseModel):
    recipes: list[Recipe]  # that share one run
    fold: int | None  # to hold out; None for the final fit
    seconds: float | None = None

    @property
    def rounds(self) -> int:
        return int(self.recipes[0].params.get("rounds") or 1)


class Workshop:
    """Runs tasks on one sample, and bins each fold's rows only once."""

    def __init__(self, sample: Sample, folds: Ints | None, seed: int, threads: Threads) -> None:
        self.sample, self.folds, self.seed, self.threads = sample, folds, seed, threads
        self._binned: dict[int | None, BinnedSample] = {}
        self._locks: dict[int | None, threading.Lock] = {}

    def run(self, task: Task, tick: Callable[[], None]) -> Outcome:
        """The final fit's arrays, or for each recipe its votes on the held-out rows, its cost and its rounds."""
        whole = self.sample
        held_out = None if task.fold is None else self.folds == task.fold
        sample = whole if held_out is None else _rows_of(whole, ~held_out)
        seed = self.seed, 0 if task.fold is None else task.fold + 1
        fitter = Fitter(sample, lambda: self._bin(task.fold, sample), seed, self.threads, tick, task.seconds)
        fits = fitter.fit(task.recipes)
        if held_out is None:
            return fits[0].arrays()
        matrix = whole.matrix[held_out]
        return {
            "votes": np.array([fit.member.votes(matrix, whole.classes) for fit in fits], np.float32),
            "costs": np.array([fit.member.hypotheses.cost(fit.member.weights) for fit in fits]),
            "cut_at": np.array([len(fits[0].errors) if fits[0].ending == "time_limit" else 0]),
        }

    def _bin(self, fold: int | None, sample: Sample) -> BinnedSample:
        with self._locks.setdefault(fold, threading.Lock()):
            if fold not in self._binned:
                self._binned[fold] = BinnedSample(sample, self.threads)
            return self._binned[fold]


def _rows_of(sample: Sample, rows: NDArray[np.bool_]) -> Sample:
    return replace(sample, matrix=sample.matrix[rows], labels=sample.labels[rows], copies=sample.copies[rows])
