"""Trains one model: prepare the table, search, fit the chosen candidates on all rows, and describe it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from softmargin.features.preparation import TrainingSet, prepare
from softmargin.learners.sample import Sample, SoftLabels
from softmargin.limits import Limits
from softmargin.search.schedule import FITTING, MEASURING, Clock, Distribute, Progress, Schedule
from softmargin.search.selection import select
from softmargin.search.tasks import Task, TaskRunner
from softmargin.search.text_probe import without_idle_texts
from softmargin.tables.table import Table
from softmargin.threads import Threads
from softmargin.training.description import Trained, describe
from softmargin.training.record import Training
from softmargin.training.request import TrainRequest, check_request
from softmargin.validation.entities import is_numbered_id
from softmargin.validation.splitting import find_split


class Trainer:
    def __init__(
        self,
        table: Table,
        request: TrainRequest,
        limits: Limits,
        threads: int = 1,
        soften: Callable[[TrainingSet], SoftLabels] | None = None,
    ) -> None:
        """`soften` gives soft labels to learn from. Validation is still by the table's own labels."""
        self._clock = Clock(request.time_limit)
        check_request(request, limits)
        self._request, self._threads = request, Threads(threads)
        self._data = prepare(table, request, limits)
        sample = _sample_of(self._data, request)
        self._splitter = find_split(table, self._data, sample, has_folds=request.folds != 0)
        group = split.column if (split := self._splitter.split) and split.by == "group" else None
        if group and group in self._data.encoder.names and is_numbered_id(table, group):
            # As a number, a new entity's id would borrow the labels of whichever ids lie nearest.
            as_category = request.model_copy(update={"categorical": [*request.categorical, group]})
            self._data = prepare(table, as_category, limits)
            sample = _sample_of(self._data, request)
        if request.algorithm == "auto":
            sample = without_idle_texts(sample)
        if soften:
            source = soften(self._data)
            sample = replace(sample, soft_labels=source(np.arange(len(sample))), soft_labels_from=source)
        self._sample = sample = replace(sample, groups=self._splitter.groups)
        folds = partial(self._splitter.folds, sample.labels, seed=request.seed)
        self._runner = TaskRunner(sample, folds, request.seed, self._threads)

    def train(
        self, progress: Progress = lambda share, stage: None, distribute: Distribute | None = None
    ) -> Trained:
        self._clock.progress, schedule = progress, Schedule(self._runner, self._clock, distribute)
        candidates, choice = select(self._request, schedule)
        fits = schedule.run(FITTING, [Task(candidates=[candidate]) for candidate in candidates])
        self._clock.begin(MEASURING)
        training = Training(self._request, self._data, self._sample, candidates, fits, choice, self._splitter)
        return describe(training, self._threads, self._clock)

    def run_task(self, task: bytes, progress: Progress) -> bytes:
        """One of the tasks that this trainer, or its twin on another worker, has distributed."""
        return Schedule(self._runner, self._clock).run_task(Task.model_validate_json(task), progress).dump()


def _sample_of(data: TrainingSet, request: TrainRequest) -> Sample:
    weights = data.row_weights
    if request.folds == 0:  # with no probabilities to act on, class weights must act in the fit
        weights = np.maximum(weights * data.class_weights[data.labels], np.finfo(np.float64).tiny)
    # A weight counts copies of a row. Weights that average less than one can only be meant as proportions.
    sample_weight = weights / min(weights.mean(), 1.0)
    return Sample(
        data.encoded,
        data.encoder.levels,
        data.labels,
        sample_weight,
        len(data.classes),
        labellers=data.labellers,
    )
