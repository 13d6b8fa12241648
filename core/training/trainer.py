"""Trains one model: prepare the table, search, fit the chosen recipes on all rows, and describe the result."""

import time
from functools import cached_property

import numpy as np

from core.errors import InvalidInputError
from core.features.preparation import TrainingSet, prepare
from core.learners.base import Sample
from core.limits import Limits
from core.model.file import dump_arrays
from core.model.summary import Recipe
from core.search import auto
from core.search.choice import best_blend, best_trial, choose
from core.search.fitting import Fitted
from core.search.folds import assign_folds, default_folds
from core.search.parameters import expand
from core.search.search import Search
from core.search.tasks import Task, Workshop
from core.tables.table import Table
from core.threads import Threads
from core.training.description import Trained, Training, describe
from core.training.request import TrainRequest, check_request
from core.training.schedule import Schedule, Spread, Watch


class Trainer:
    def __init__(self, table: Table, request: TrainRequest, limits: Limits, threads: int = 1) -> None:
        self._began = time.monotonic()
        check_request(request, limits)
        self._request, self._threads = request, Threads(threads)
        self._data = data = prepare(table, request, limits)
        self._sample = _sample_of(data)
        self._workshop = Workshop(self._sample, self._folds, request.seed, self._threads)
        self._schedule: Schedule | None = None

    def train(self, watch: Watch = lambda progress, stage: None, spread: Spread | None = None) -> Trained:
        """`watch` hears the progress and may raise to cancel. `spread` runs a large wave through `run_task`."""
        request, sample = self._request, self._sample
        ends_at = None if request.time_limit is None else self._began + request.time_limit
        self._schedule = schedule = Schedule(self._workshop, watch, spread, ends_at)
        search = choice = None
        if self._folds is None:
            recipes = self._candidates()
        else:
            search = Search(sample, self._folds, schedule.search)
            search.try_out(self._candidates())
            choice = choose(search, best_blend if request.algorithm == "auto" else best_trial)
            recipes = [search.trials[number].recipe for number in np.flatnonzero(choice.blend.shares)]

        outcomes = schedule.finish([Task(recipes=[recipe], fold=None) for recipe in recipes])
        fits = [Fitted.from_arrays(outcome, sample.levels, sample.classes) for outcome in outcomes]
        watch(0.95, "measuring")
        training = Training(
            request, self._data, sample, recipes, fits, search, choice, schedule.was_cut_short
        )
        return describe(training, self._threads, self._began)

    def run_task(self, task: bytes, watch: Watch) -> bytes:
        """One task of a wave that this or another worker's trainer has spread."""
        tick = self._schedule.tick if self._schedule else lambda: None

        def watch_round() -> None:
            tick() if self._schedule else watch(0.0, "helping")

        return dump_arrays(self._workshop.run(Task.model_validate_json(task), watch_round))

    def _candidates(self) -> list[Recipe]:
        request = self._request
        if request.algorithm == "auto":
            return auto.candidates(self._sample, request.learner, request.params)
        return expand(request.algorithm, request.learner or "tree", request.params, self._sample.copies)

    @cached_property
    def _folds(self) -> np.ndarray | None:
        request = self._request
        if request.folds == 0:
            return None
        count = request.folds or default_folds(len(self._sample.labels))
        folds = assign_folds(self._sample, count, np.random.default_rng(request.seed))
        if not folds.any():
            raise InvalidInputError(
                "Every row has the same feature values, so there is nothing to learn from."
            )
        return folds


def _sample_of(data: TrainingSet) -> Sample:
    # A weight counts copies of a row. Weights that average less than one copy can only be meant as proportions.
    copies = data.weights / min(data.weights.mean(), 1.0)
    return Sample(data.matrix, data.encoder.levels, data.labels, copies, len(data.classes))
