"""From probabilities to labels. Class weights and thresholds act here, and change no probability."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from softmargin.arrays import Floats, Label
from softmargin.errors import InvalidInputError
from softmargin.features.classes import Threshold, check_threshold, place_of
from softmargin.model.scorer import Prediction


@dataclass(frozen=True)
class Decision:
    class_weights: Floats | None = None
    threshold: tuple[int, float] | None = None  # a class's place, and its probability

    @classmethod
    def of(
        cls, classes: Sequence[Label], class_weights: Sequence[float] | None, threshold: Threshold | None
    ) -> Self:
        weighted = cls(None if class_weights is None else np.array(class_weights))
        return weighted if threshold is None else weighted.with_threshold(classes, threshold)

    def with_threshold(self, classes: Sequence[Label], threshold: Threshold) -> Self:
        [(label, least)] = check_threshold(threshold).items()
        return replace(self, threshold=(place_of(label, classes, "`threshold`"), float(least)))

    def apply(self, prediction: Prediction) -> Prediction:
        probabilities = prediction.probabilities
        if self.class_weights is None and self.threshold is None:
            return prediction
        if probabilities is None:
            raise InvalidInputError(
                "A threshold needs probabilities, and a model trained with `folds: 0` has none."
            )
        gains = probabilities * (1 if self.class_weights is None else self.class_weights)
        if self.threshold is not None:
            place, least = self.threshold
            gains[:, place] = np.where(probabilities[:, place] >= least, np.inf, -np.inf)
        return prediction._replace(labels=gains.argmax(axis=1))
