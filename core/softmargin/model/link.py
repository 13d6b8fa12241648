"""From votes to probabilities, allowing for labels that were given at random.

    q = softmax(scale · votes + intercepts)          the chance of each true class
    p_k = (q_k + noise_k) / (1 + Σ noise)            the chance of each given label

That is (1 − η)·q + η·π: a share η of labels was drawn from π without a look at the row.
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
    noise: Floats

    def apply(self, votes: Floats) -> tuple[Ints, Floats]:
        """The most probable class and the probabilities, from votes in their columns."""
        labels, probabilities = np.empty(len(votes), np.int64), np.empty((len(votes), len(self.noise)))
        _apply(votes, self.scale, self.intercepts, self.noise, labels, probabilities)
        return labels, probabilities

    def chance_of_error(self, votes: Floats, labels: Ints) -> tuple[Floats, Ints]:
        """The chance that each given label is wrong, and the most probable true class among the others."""
        _, true = Link(self.scale, self.intercepts, np.zeros_like(self.noise)).apply(votes)
        rows, noise = np.arange(len(labels)), self.noise[labels]
        own = true[rows, labels]
        true[rows, labels] = 0
        chance = noise * true.sum(axis=1) / (own + noise)
        true[rows, labels] = -1
        return chance, true.argmax(axis=1)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"scale": np.array([self.scale]), "intercepts": self.intercepts, "noise": self.noise}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], classes: int) -> Self:
        scale = take_array(arrays, "scale", np.float64, 1)
        intercepts = take_array(arrays, "intercepts", np.float64, classes)
        noise = take_array(arrays, "noise", np.float64, classes)
        largest = max(np.abs(array).max() for array in (scale, intercepts, noise))
        require(noise.min() >= 0 and largest < 1e12, "the probability link is out of range")
        return cls(float(scale[0]), intercepts, noise)


@kernel
def _apply(
    votes: Floats, scale: float, intercepts: Floats, noise: Floats, labels: Ints, probabilities: Floats
) -> None:
    classes = len(noise)
    whole = 1 + noise.sum()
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
            probabilities[row, k] = (probabilities[row, k] / total + noise[k]) / whole
            best = k if probabilities[row, k] > probabilities[row, best] else best
        labels[row] = best
