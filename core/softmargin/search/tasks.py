"""A search's unit of work. A task is seeded on its own, so any thread or worker gives the same result."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from softmargin.arrays import Ints
from softmargin.learners.kind import FitContext
from softmargin.learners.sample import Sample
from softmargin.model.summary import Candidate
from softmargin.search.fitting import fit, fit_together
from softmargin.search.folds import Fold
from softmargin.search.results import Fitted, HeldOutVotes
from softmargin.search.stopping import boost_while_it_pays
from softmargin.threads import Threads, row_blocks

Made = TypeVar("Made")

_MOST_JUDGED = 30_000  # rows of a heat; more would hardly change its order
_MICROSECONDS_AT_ONCE = 500_000  # of scoring, between two ticks


class Task(BaseModel):
    candidates: list[Candidate]  # that share their work
    fold: tuple[int, int] | None = None  # its number, and how many were asked for; None fits all rows
    heat: int | None = None  # the most rows to train on, in a race, where logistic boosting stops early
    seconds: float | None = None
    is_optional: bool = False  # it is skipped once its stage is out of time
    labeller_weights: list[float] | None = None  # for each labeller, a factor on the weights of their rows

    def steps(self, sample: Sample) -> int:
        """How many hypotheses it boosts, or else how many direct fits it makes."""
        rounds = self.candidates[0].params.get("rounds")
        return int(rounds) * len(sample.columns) if rounds else len(self.candidates)

    def load_result(self, data: bytes, sample: Sample) -> Fitted | HeldOutVotes:
        return (Fitted if self.fold is None else HeldOutVotes).load(data, sample)


class TaskRunner:
    """Runs tasks on one sample. What a learner prepares for a fold serves all of that fold's candidates.

    Only the latest folds keep what was prepared, so tasks should come fold by fold.
    """

    def __init__(
        self, sample: Sample, make_folds: Callable[[int], list[Fold]], seed: int, threads: Threads
    ) -> None:
        self.sample, self.seed, self.threads, self._make_folds = sample, seed, threads, make_folds
        self._folds = _Shared()
        self._prepared: OrderedDict[object, _Shared] = OrderedDict()
        self._lock = threading.Lock()

    def folds(self, count: int, heat: int | None = None) -> list[Fold]:
        """A heat has one fold: some rows of the first that trains on about as many as any."""
        if heat is None:
            return self._folds.once(count, lambda: self._make_folds(count))
        folds = [fold for fold in self.folds(count) if fold.validates]
        most = max(len(fold.training) for fold in folds)
        fold = next(fold for fold in folds if len(fold.training) > 0.95 * most)
        return self._folds.once(
            (count, heat),
            lambda: [
                Fold(self._some(fold.training, heat), self._some(fold.held_out, min(heat, _MOST_JUDGED)))
            ],
        )

    def run(self, task: Task, tick: Callable[[], None]) -> Fitted | HeldOutVotes:
        fold = None if task.fold is None else self.folds(task.fold[1], task.heat)[task.fold[0]]
        # What is prepared follows from the training rows, their weights, and the seed that `task.fold` gives.
        once = self._prepared_for((task.fold, fold and id(fold.training), task.labeller_weights is None)).once
        sample = once("sample", lambda: self._training_sample(task, fold))
        context = FitContext(
            sample, (self.seed, *(task.fold or (0, 0))), self.threads, tick, task.seconds, once
        )
        if fold is None:
            return fit(context, task.candidates[0])
        if task.heat and task.candidates[0].algorithm == "logistic":
            return boost_while_it_pays(context, task.candidates[0], self.sample[fold.held_out])
        members, cut_at = fit_together(context, task.candidates)
        votes = np.empty((len(members), len(fold.held_out), len(sample.columns)), np.float32)
        costs = np.array([member.hypotheses.cost(member.weights) for member in members])

        def score(block: slice) -> None:
            rows = self.sample.rows[fold.held_out[block]]
            votes[:, block] = [member.votes(rows, sample.classes) for member in members]
            tick()

        self.threads.map(score, row_blocks(len(fold.held_out), 1 + int(_MICROSECONDS_AT_ONCE / costs.sum())))
        return HeldOutVotes(votes, costs, cut_at, was_late=cut_at > 0)

    def _some(self, rows: Ints, count: int) -> Ints:
        if len(rows) <= count:
            return rows  # the same array, so that what is prepared for the heat serves the fold too
        return np.sort(np.random.default_rng(self.seed).choice(rows, count, replace=False))

    def _training_sample(self, task: Task, fold: Fold | None) -> Sample:
        sample = self.sample if fold is None else self.sample.training_part(fold.training)
        if task.labeller_weights is None:
            return sample
        factors = np.array(task.labeller_weights)[sample.labellers]
        return replace(sample, sample_weight=sample.sample_weight * factors / factors.mean())

    def _prepared_for(self, key: object) -> "_Shared":
        with self._lock:
            if key not in self._prepared:
                self._prepared[key] = _Shared()
                if len(self._prepared) > min(self.threads.count, 2):
                    self._prepared.popitem(last=False)
            return self._prepared[key]


class _Shared:
    """Things that several threads may ask for, and that are made once."""

    def __init__(self) -> None:
        self._made: dict[object, Any] = {}
        self._locks: dict[object, threading.Lock] = {}

    def once(self, key: object, make: Callable[[], Made]) -> Made:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
            return self._made[key]
