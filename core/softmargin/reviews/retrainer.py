"""Trains with all that the reviews taught.

A first pass on the labels as given says what the model and the noise model make of each row. With the reviews
that gives the chance of each row's true class, and the second pass trains on those chances as soft labels.
"""

import time
from dataclasses import replace
from functools import cached_property

import numpy as np

from softmargin.features.classes import places_among
from softmargin.features.labels import read_labels
from softmargin.features.preparation import TrainingSet
from softmargin.limits import Limits
from softmargin.reviews.comparison import compare_versions
from softmargin.reviews.freezing import FrozenReviews
from softmargin.reviews.mending import write_reviews
from softmargin.reviews.record import FirstPass, count_reviews
from softmargin.reviews.soft_labels import Beliefs
from softmargin.search.schedule import Distribute, Progress
from softmargin.tables.table import Table
from softmargin.training.description import Trained
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer


class Retrainer:
    """Used as a `Trainer` is. Of two passes, other workers share only the first, as they lack its result."""

    def __init__(
        self, table: Table, request: TrainRequest, limits: Limits, threads: int, frozen: FrozenReviews
    ) -> None:
        self._began, self._table, self._frozen = time.monotonic(), table, frozen
        self._limits, self._threads = limits, threads
        self._target = table.find(request.target) or request.target
        self._has_two_passes = frozen.first_pass is None and request.folds != 0
        if self._has_two_passes and request.time_limit:
            request = request.model_copy(update={"time_limit": request.time_limit / 2})
        self._request = request
        if self._has_two_passes:
            self._shared = Trainer(table, request, limits, threads)
        else:
            self._shared = self._second_pass(FirstPass.load(frozen.first_pass) if frozen.first_pass else None)

    def train(
        self, progress: Progress = lambda share, stage: None, distribute: Distribute | None = None
    ) -> Trained:
        if not self._has_two_passes:
            return self._describe(self._shared.train(progress, distribute))
        first = self._shared.train(lambda share, stage: progress(share / 2, stage), distribute)
        second = self._second_pass(FirstPass.of(first.model, first.report))
        return self._describe(second.train(lambda share, stage: progress((1 + share) / 2, stage)))

    def run_task(self, task: bytes, progress: Progress) -> bytes:
        return self._shared.run_task(task, progress)

    def _second_pass(self, first_pass: FirstPass | None) -> Trainer:
        """With no first pass, as with `folds: 0`, the corrections are only written in."""
        self._beliefs: Beliefs | None = None

        def soften(data: TrainingSet) -> Beliefs:
            assert first_pass
            self._beliefs = Beliefs(first_pass, self._frozen.reviews, data)
            return self._beliefs

        return Trainer(
            self._mended, self._request, self._limits, self._threads, soften if first_pass else None
        )

    @cached_property
    def _mended(self) -> Table:
        return write_reviews(self._table, self._target, self._frozen.reviews)

    def _describe(self, trained: Trained) -> Trained:
        model, report, reviews = trained.model, trained.report, self._frozen.reviews
        # To the trainer a dropped row was one with no label, which is nothing to warn of.
        corrections = [review for review in reviews if review.label is not None]
        undropped = write_reviews(self._table, self._target, corrections)
        stale, fresh = (
            read_labels(table, self._target, self._limits)[1] for table in (self._mended, undropped)
        )
        warnings = fresh + [warning for warning in trained.warnings if warning not in stale + fresh]
        changes = {
            "reviews": count_reviews(reviews),
            "warnings": trained.model.summary.redacted(warnings),
            "fit_seconds": time.monotonic() - self._began,
        }
        if beliefs := self._beliefs:
            assessment, positions = beliefs.assessment, beliefs.positions
            first_pass, (estimate, *noise_range) = assessment.first_pass, assessment.noise
            assert report.answers is not None
            answers = np.full(len(assessment.labels), -1)
            answers[positions] = np.append(beliefs.classes, -1)[report.answers]
            earlier = np.frombuffer(self._frozen.earlier_answers, np.int32)[first_pass.report.rows]
            earlier = np.append(places_among(self._frozen.earlier_classes, first_pass.classes), -1)[earlier]
            changes |= {
                "estimated_noise": estimate,
                "noise_range": tuple(noise_range),
                "comparison": compare_versions(assessment, answers, earlier, self._frozen.earlier_model),
            }
            report = replace(
                report,
                scores=assessment.findings.scores[positions],
                suggested=beliefs.soft_labels.argmax(axis=1).astype(np.int32),
                noise_range=np.array(noise_range),
                first_pass=np.frombuffer(first_pass.dump(), np.uint8),
            )
        return Trained(replace(model, summary=model.summary.model_copy(update=changes)), report, warnings)


AnyTrainer = Trainer | Retrainer


def trainer_for(
    table: Table, request: TrainRequest, limits: Limits, threads: int, frozen: FrozenReviews | None
) -> AnyTrainer:
    if frozen is None or not frozen.reviews:
        return Trainer(table, request, limits, threads)
    return Retrainer(table, request, limits, threads, frozen)
