"""Trains one model: prepare the table, search, fit the chosen recipes on all rows, describe the result."""

import time
from functools import partial

from softmargin.features.preparation import TrainingSet, prepare
from softmargin.learners.base import Sample
from softmargin.limits import Limits
from softmargin.model.file import dump_arrays
from softmargin.model.summary import Recipe
from softmargin.search import auto
from softmargin.search.choice import Choice, best_blend, best_trial, choose, reweigh
from softmargin.search.fitted import Fitted
from softmargin.search.folds import default_folds
from softmargin.search.parameters import C_LADDER, expand
from softmargin.search.search import RunWave, Search
from softmargin.search.tasks import Task, Workshop
from softmargin.tables.table import Table
from softmargin.threads import Threads
from softmargin.training.description import Trained, Training, describe
from softmargin.training.request import TrainRequest, check_request
from softmargin.training.schedule import FITTING, REFINING, SEARCHING, Schedule, Spread, Watch


class Trainer:
    def __init__(self, table: Table, request: TrainRequest, limits: Limits, threads: int = 1) -> None:
        self._began = time.monotonic()
        check_request(request, limits)
        self._request, self._threads = request, Threads(threads)
        self._data = prepare(table, request, limits)
        self._sample = sample = _sample_of(self._data)
        self._workshop = Workshop(sample, request.seed, self._threads)
        self._schedule = Schedule(self._workshop, self._began, request.time_limit)

    def train(self, watch: Watch = lambda progress, stage: None, spread: Spread | None = None) -> Trained:
        """`watch` hears the progress, and may raise to cancel. `spread` has `run_task` run a large wave."""
        request, sample = self._request, self._sample
        searching, refining, fitting = (
            partial(self._schedule.run_wave, watch, spread, stage) for stage in (SEARCHING, REFINING, FITTING)
        )
        select = self._blend if request.algorithm == "auto" else self._choose_one
        recipes, choice = select(searching, refining)
        outcomes = fitting([Task(recipes=[recipe]) for recipe in recipes])
        fits = [Fitted.from_arrays(outcome, sample.levels, sample.classes) for outcome in outcomes]
        watch(FITTING.ends_at, "measuring")
        training = Training(request, self._data, sample, recipes, fits, choice)
        return describe(training, self._threads, self._began)

    def run_task(self, task: bytes, watch: Watch) -> bytes:
        """One task of a wave that this trainer, or its twin on another worker, has spread."""
        return dump_arrays(self._schedule.run_task(Task.model_validate_json(task), watch))

    def _choose_one(self, searching: RunWave, refining: RunWave) -> tuple[list[Recipe], Choice | None]:
        request = self._request
        recipes = expand(
            request.algorithm, request.learner or "tree", request.params, self._sample.sample_weight
        )
        if request.folds == 0:
            return recipes, None
        search = self._new_search()
        if (
            request.algorithm == "adaboost_reg"
            and "c" not in request.params
            and len(recipes) == len(C_LADDER)
        ):
            search.climb(recipes, searching, refining)
        else:
            search.try_out(recipes, searching)
        choice = choose(search, best_trial)
        return [trial.recipe for trial in choice.chosen], choice

    def _blend(self, searching: RunWave, refining: RunWave) -> tuple[list[Recipe], Choice | None]:
        request, sample = self._request, self._sample
        recipes = auto.candidates(sample, request.learner, request.params, request.time_limit)
        choice = choose(self._new_search().try_out(recipes, searching), best_blend)
        chosen = [trial.recipe for trial in choice.chosen]
        if request.params or request.time_limit or len(sample.labels) > auto.ROWS_WORTH_POLISHING:
            return chosen, choice
        if request.folds is None:
            choice = reweigh(choice, Search(self._workshop, auto.FINER_FOLDS).try_out(chosen, refining))
        return auto.in_shorter_steps(choice.chosen), choice

    def _new_search(self) -> Search:
        return Search(self._workshop, self._request.folds or default_folds(len(self._sample.labels)))


def _sample_of(data: TrainingSet) -> Sample:
    # A weight counts copies of a row. Weights that average less than one can only be meant as proportions.
    sample_weight = data.weights / min(data.weights.mean(), 1.0)
    return Sample(data.matrix, data.encoder.levels, data.labels, sample_weight, len(data.classes))
