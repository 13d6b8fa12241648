"""A trained model: an encoder, a scorer, and what it says about itself."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from softmargin.arrays import Floats, Ints, Label
from softmargin.drift.answers import Answers
from softmargin.drift.reference import Reference
from softmargin.drift.sketch import Sketch
from softmargin.encoded import Encoded
from softmargin.errors import ConflictError, InvalidInputError
from softmargin.features.classes import Threshold, place_of
from softmargin.features.encoder import Encoder
from softmargin.model.decision import Decision
from softmargin.model.explainer import ModelExplainer
from softmargin.model.scorer import Prediction, Scorer, margins_of
from softmargin.model.summary import History, Summary
from softmargin.model.thresholds import Thresholds, ThresholdTable
from softmargin.tables.cells import quote_some

_BYTES_FOR_AN_ENTRY = 400  # a round of the history, or a category, as Python objects
_BYTES_FOR_AN_NGRAM = 60


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    scorer: Scorer
    summary: Summary
    history: History
    threshold_table: ThresholdTable | None = None
    reference: Reference | None = None
    decision: Decision = field(init=False)

    def __post_init__(self) -> None:
        decision = Decision.of(self.classes, self.summary.class_weights, self.summary.threshold)
        object.__setattr__(self, "decision", decision)

    @property
    def classes(self) -> list[Label]:
        return self.summary.classes

    @property
    def target(self) -> str:
        return self.summary.target

    @property
    def id_column(self) -> str | None:
        return self.summary.id_column

    @property
    def rounds(self) -> int:
        return len(self.history.rounds)

    @cached_property
    def nbytes(self) -> int:
        """About the memory that it takes in service, where scorers keep a second form of their arrays."""
        arrays = sum(array.nbytes for member in self.scorer.members for array in member.arrays().values())
        entries = self.rounds + len(self.encoder.levels) + int(self.encoder.levels.sum())
        ngrams = sum(feature.sparse_width for feature in self.encoder.features)
        return 3 * arrays + _BYTES_FOR_AN_NGRAM * ngrams + _BYTES_FOR_AN_ENTRY * entries

    @cached_property
    def explainer(self) -> ModelExplainer:
        return ModelExplainer(self.scorer, self.encoder)

    def predict(
        self, rows: Encoded, *, rounds: int | None = None, threshold: Threshold | None = None
    ) -> Prediction:
        """With `rounds`, by the ensemble as it was after so many. `threshold` replaces the model's own."""
        decision = (
            self.decision if threshold is None else self.decision.with_threshold(self.classes, threshold)
        )
        return decision.apply(self.scorer.decide(self._votes(rows, rounds)))

    def thresholds(self, label: Any = None) -> Thresholds:
        """What each threshold for a class gave in validation. Of two classes, by default for the rarer."""
        if self.threshold_table is None:
            cause = "by an earlier release" if self.summary.folds else "with `folds: 0`"
            raise ConflictError(
                f"This model was trained {cause}, and has no thresholds. Retrain it with folds."
            )
        if label is not None:
            place = place_of(label, self.classes, "`label`")
        elif len(self.classes) == 2:
            first, second = self.summary.metrics.training.by_class
            place = int(second.rows <= first.rows)
        else:
            raise InvalidInputError(f"Name a class in `label`: one of {quote_some(self.classes, 10)}.")
        return Thresholds(label=self.classes[place], thresholds=self.threshold_table.rows(place))

    def drift_reference(self) -> Reference:
        if self.reference is None:
            raise ConflictError(
                "This model was trained by an earlier release, and has no record of its training rows' "
                "distribution to measure drift from. Retrain it."
            )
        return self.reference

    def sketch(self, rows: Encoded, prediction: Prediction) -> Sketch:
        """Counts rows, with the prediction that was made of them, for a report on drift."""
        return self.drift_reference().sketch(rows, Answers(*prediction))

    def margins(self, rows: Encoded, labels: Ints, rounds: int | None = None) -> Floats:
        if labels.shape != (len(rows),) or not ((labels >= 0) & (labels < len(self.classes))).all():
            raise InvalidInputError("Each row needs one label, from among the model's classes.")
        return margins_of(self._votes(rows, rounds), labels)

    def _votes(self, rows: Encoded, rounds: int | None) -> Floats:
        """Kernels check no bounds, so nothing reaches them from outside but through this."""
        if rounds is not None and not 1 <= rounds <= self.rounds:
            raise InvalidInputError(f"There is no round {rounds}: this model has rounds 1 to {self.rounds}.")
        dense, width = rows.dense, len(self.encoder.levels)
        if dense.shape[1:] != (width,) or dense.dtype != np.float32 or not dense.flags.c_contiguous:
            raise InvalidInputError(
                f"The model scores rows of {width} float32 columns in C order, as its encoder makes them, "
                f"and not {dense.dtype} of shape {dense.shape}."
            )
        if [len(block) for block in rows.sparse] != [len(dense)] * len(self.encoder.sparse_sources):
            raise InvalidInputError("The model needs a sparse block of all the rows for each text feature.")
        return self.scorer.votes(rows, rounds)
