"""What each threshold would give, going by the probabilities that validation gave."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from softmargin.arrays import Floats, Ints, Label
from softmargin.learners.base import require, take_array
from softmargin.model.summary import Shape, Share

# Every hundredth, and thousandths at each end, where the threshold for a rare class lies.
THRESHOLDS = np.r_[0:20, 20:990:10, 990:1000] / 1000


class ThresholdRow(Shape):
    threshold: Share
    precision: Share = Field(description="The share of the flagged rows that are of the class.")
    recall: Share = Field(description="The share of the class's rows that are flagged.")
    flagged: Share = Field(description="The share of all rows whose probability reaches the threshold.")


class Thresholds(Shape):
    label: Label
    thresholds: list[ThresholdRow]


@dataclass(frozen=True)
class ThresholdTable:
    # (classes, 2, thresholds): the share of rows of other classes, and of this one, up to the next threshold.
    shares: Floats

    @classmethod
    def of(cls, probabilities: Floats, labels: Ints, weights: Floats) -> Self:
        count = len(THRESHOLDS)
        cells = (
            np.searchsorted(THRESHOLDS[1:], column, side="right") + count * (labels == place)
            for place, column in enumerate(probabilities.T)
        )
        mass = np.array([np.bincount(each, weights, 2 * count) for each in cells])
        return cls(mass.reshape(-1, 2, count) / weights.sum())

    def rows(self, place: int) -> list[ThresholdRow]:
        """For one class, every threshold that some row reaches."""
        others, own = np.cumsum(self.shares[place, :, ::-1], axis=1)[:, ::-1]
        flagged = others + own
        return [
            ThresholdRow(
                threshold=THRESHOLDS[at],
                precision=own[at] / flagged[at],
                recall=own[at] / (own[0] or 1),
                flagged=flagged[at] / flagged[0],
            )
            for at in np.flatnonzero(flagged)
        ]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"shares": self.shares}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], classes: int) -> Self:
        shares = take_array(arrays, "shares", np.float64, classes, 2, len(THRESHOLDS))
        require(shares.min() >= 0 and shares.max() < 2, "its table of thresholds is out of range")
        return cls(shares)
