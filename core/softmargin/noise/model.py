"""The chance of each label for each true class and labeller."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.threads import row_blocks

_CELLS_AT_ONCE = 1 << 20
_LEAST_WEIGHT, _ALIKE = 0.03, 0.15
_LEAST_CHANCE = 1e-12  # so that a label which the model rules out still has a posterior


@dataclass(frozen=True)
class NoiseModel:
    """A row may be taken for another class, and then its labeller may slip and write any other."""

    confusion: Floats  # (true class, class that it is taken for); each row sums to 1
    slips: Floats  # for each labeller, the share of labels that go to another class at random

    @classmethod
    def none(cls, classes: int, labellers: int = 1) -> Self:
        return cls(np.eye(classes), np.zeros(labellers))

    def scaled(self, factor: float) -> "NoiseModel":
        """With every kind of mistake made `factor` times as often."""
        identity = np.eye(len(self.confusion))
        return NoiseModel(identity + factor * (self.confusion - identity), factor * self.slips)

    def labeller_weights(self, labellers: Ints) -> list[float] | None:
        """The share of each labeller's labels that follow the row. None if they are all much alike."""
        classes = len(self.confusion)
        weights = np.maximum(1 - self.slips * classes / (classes - 1), _LEAST_WEIGHT)
        return weights.tolist() if weights[labellers].std() > _ALIKE * weights[labellers].mean() else None

    def posterior(self, probabilities: Floats32, labels: Ints, labellers: Ints | None) -> Floats32:
        """The chance of each true class once the label is seen, from its chance by the features alone."""
        classes = len(self.confusion)
        posterior = np.empty(probabilities.shape, np.float32)
        for rows in blocks_of(len(labels), classes):
            taken = self.confusion.T[labels[rows]]
            slips = self.slips[0] if labellers is None else self.slips[labellers[rows], None]
            likelihood = (1 - slips) * taken + slips * (1 - taken) / (classes - 1)
            joint = probabilities[rows] * (likelihood + _LEAST_CHANCE)
            posterior[rows] = joint / joint.sum(axis=1, keepdims=True)
        return posterior


def chances_of_error(posterior: Floats32, labels: Ints) -> Floats:
    """A sum over the other classes, since 1 less the label's chance would round the small ones to ties."""
    others = np.arange(posterior.shape[1]) != labels[:, None]
    return np.minimum(posterior.sum(axis=1, dtype=np.float64, where=others), 1)


def blocks_of(rows: int, classes: int) -> list[slice]:
    return row_blocks(rows, _CELLS_AT_ONCE // classes)
