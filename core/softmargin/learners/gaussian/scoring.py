"""What packed networks and packed machines share: a space, an output rule, and voting."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import inlined, kernel
from softmargin.encoded import Encoded
from softmargin.learners.base import take_array
from softmargin.learners.gaussian.space import Space

ROWS_AT_ONCE = 256  # their points and values stay in the cache, whatever the size of the batch


@dataclass(frozen=True)
class GaussianHypotheses(ABC):
    space: Space
    is_sign: bool  # whether values are ±1, rather than clipped to [-1, 1]

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def values(self, points: Floats32, weights: Floats) -> Floats32:
        """The hypotheses at points of the space, as (points, hypotheses). Any of weight zero may be unset."""

    def outputs(self, rows: Encoded) -> Floats32:
        matrix = rows.dense
        outputs = np.empty((len(self), len(matrix)), np.float32)
        every = np.ones(len(self))
        for start in range(0, len(matrix), ROWS_AT_ONCE):
            block = slice(start, start + ROWS_AT_ONCE)
            outputs[:, block] = self.values(self.space.transform(matrix[block]), every).T
        return outputs

    def add_votes(self, rows: Encoded, weights: Floats, columns: Ints, votes: Floats) -> None:
        matrix = rows.dense
        for start in range(0, len(matrix), ROWS_AT_ONCE):
            block = slice(start, start + ROWS_AT_ONCE)
            _add_votes(
                self.values(self.space.transform(matrix[block]), weights), weights, columns, votes[block]
            )

    def arrays(self) -> dict[str, NDArray[Any]]:
        own = {name: field for name, field in vars(self).items() if isinstance(field, np.ndarray)}
        return {**self.space.arrays(), "is_sign": np.array([self.is_sign], np.uint8), **own}


def take_common(arrays: Mapping[str, NDArray[Any]], levels: Ints) -> tuple[Space, bool]:
    return Space.from_arrays(arrays, levels), bool(take_array(arrays, "is_sign", np.uint8, 1)[0])


@inlined
def squash(value: Any, is_sign: bool) -> Any:
    """A real output as a hypothesis's value. Even a NaN, which only a forged model yields, lands in range."""
    one = np.float32(1)
    if is_sign:
        return one if value > 0 else -one
    value = value if value > -one else -one
    return value if value < one else one


@kernel
def _add_votes(values: Floats32, weights: Floats, columns: Ints, votes: Floats) -> None:
    for hypothesis in range(len(weights)):
        weight, column = weights[hypothesis], columns[hypothesis]
        if weight != 0:
            for row in range(len(values)):
                votes[row, column] += weight * values[row, hypothesis]
