"""From probabilities to labels. Class weights and thresholds act here, and change no probability."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from softmargin.arrays import Floats, Label
from softmargin.errors import InvalidInputError
from softmargin.features.classes import place_of
from softmargin.model.scorer import Prediction

Threshold = Mapping[Any, float]  # one class, and the probability from which it is the answer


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
                "A threshold needs probabilities, and a model trained with folds: 0 has none."
            )
        gains = probabilities * (1 if self.class_weights is None else self.class_weights)
        if self.threshold is not None:
            place, least = self.threshold
            gains[:, place] = np.where(probabilities[:, place] >= least, np.inf, -np.inf)
        return prediction._replace(labels=gains.argmax(axis=1))


def check_threshold(threshold: Any) -> Threshold:
    values = list(threshold.values()) if isinstance(threshold, Mapping) else []
    if len(values) != 1 or isinstance(values[0], bool) or not isinstance(values[0], Real):
        raise InvalidInputError('`threshold` must name one class and its probability, as in {"yes": 0.3}.')
    if not 0 <= float(values[0]) <= 1:
        raise InvalidInputError(f"`threshold` is {values[0]}, but a probability is from 0 to 1.")
    return threshold
