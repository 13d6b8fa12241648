"""From votes to probabilities.

    p = (softmax(scale · votes + intercepts) + floor) / (1 + Σ floor)

The floor is the chance of each class however sure the votes are.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Ints
from softmargin.compiled import exp64, kernel
from softmargin.learners.base import require, take_array


@dataclass(frozen=True)
class Link:
    scale: float
    intercepts: Floats
    floor: Floats

    def apply(self, votes: Floats) -> tuple[Ints, Floats]:
        """The most probable class and the probabilities, from votes in their columns."""
        labels, probabilities = np.empty(len(votes), np.int64), np.empty((len(votes), len(self.floor)))
        _apply(votes, self.scale, self.intercepts, self.floor, labels, probabilities)
        return labels, probabilities

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"scale": np.array([self.scale]), "intercepts": self.intercepts, "noise": self.floor}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], classes: int) -> Self:
        scale = take_array(arrays, "scale", np.float64, 1)
        intercepts = take_array(arrays, "intercepts", np.float64, classes)
        floor = take_array(arrays, "noise", np.float64, classes)
        largest = max(np.abs(array).max() for array in (scale, intercepts, floor))
        require(floor.min() >= 0 and largest < 1e12, "the probability link is out of range")
        return cls(float(scale[0]), intercepts, floor)


@kernel
def _apply(
    votes: Floats, scale: float, intercepts: Floats, floor: Floats, labels: Ints, probabilities: Floats
) -> None:
    classes = len(floor)
    whole = 1 + floor.sum()
    for row in range(len(votes)):
        top = -np.inf
        for k in range(classes):
            vote = votes[row, k] if classes > 2 else votes[row, 0] * (2 * k - 1)
            probabilities[row, k] = scale * vote + intercepts[k]
            top = max(top, probabilities[row, k])
        total = 0.0
        for k in range(classes):
            probabilities[row, k] = exp64(probabilities[row, k] - top)
            total += probabilities[row, k]
        best = 0
        for k in range(classes):
            probabilities[row, k] = (probabilities[row, k] / total + floor[k]) / whole
            best = k if probabilities[row, k] > probabilities[row, best] else best
        labels[row] = best
