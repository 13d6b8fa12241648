"""The soft labels that a retraining learns from."""

import hashlib
from collections.abc import Sequence

import numpy as np

from softmargin.arrays import Floats32, Ints
from softmargin.features.classes import places_among
from softmargin.features.preparation import TrainingSet
from softmargin.reviews.assessment import Assessment
from softmargin.reviews.record import FirstPass, Review
from softmargin.reviews.similarity import Similarity


class Beliefs:
    """For the second pass, which lacks the dropped rows and any class that reviews emptied."""

    def __init__(self, first_pass: FirstPass, reviews: Sequence[Review], data: TrainingSet) -> None:
        self.positions = np.searchsorted(first_pass.report.rows, data.rows)
        self.classes = places_among(data.classes, first_pass.classes)
        similarity = Similarity(data.encoded, data.encoder.levels, self.positions)
        self.assessment = Assessment(first_pass, reviews, lambda _: similarity)
        self.soft_labels = self._of_our_classes(self.assessment.posterior[self.positions])
        self._made: dict[bytes, Floats32] = {}  # every candidate of a fold asks for the same rows

    def __call__(self, rows: Ints) -> Floats32:
        if len(rows) == len(self.positions):
            return self.soft_labels
        if (key := hashlib.sha256(rows.tobytes()).digest()) not in self._made:
            self._made[key] = self._of_our_classes(self.assessment.posterior_from(self.positions[rows]))
        return self._made[key]

    def _of_our_classes(self, posterior: Floats32) -> Floats32:
        kept = posterior[:, self.classes] + np.finfo(np.float32).tiny
        return (kept / kept.sum(axis=1, keepdims=True)).astype(np.float32)
