"""Numbers and categories as sparse rows, so that a linear model can weigh them beside n-grams.

Each column has a slot for a missing value. A category has one more for each value. A number has one for
each knot, and is shared between the two knots around it: a linear model then fits a broken line.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats32, Ints, Matrix
from softmargin.compiled import kernel
from softmargin.encoded import SparseBlock

KNOTS = 6
_MOST_CATEGORIES = 20_000  # the commonest; the others count as missing
_ROWS_FOR_KNOTS = 5000


@dataclass(frozen=True)
class Basis:
    levels: Ints
    knots: Floats32  # (columns, KNOTS), ascending; unused for categories

    @classmethod
    def fit(cls, matrix: Matrix, levels: Ints) -> Self:
        knots = np.zeros((len(levels), KNOTS), np.float32)
        some = matrix[:: 1 + len(matrix) // _ROWS_FOR_KNOTS]
        for column in np.flatnonzero(levels == 0):
            values = some[~np.isnan(some[:, column]), column].astype(np.float64)
            if len(values):
                knots[column] = np.quantile(values, np.linspace(0.02, 0.98, KNOTS))
        return cls(levels, knots)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Each column's first slot, and then the count of all slots."""
        slots = 1 + np.where(self.levels, np.minimum(self.levels, _MOST_CATEGORIES), KNOTS)
        return np.concatenate([[0], np.cumsum(slots, dtype=np.int64)])

    def expand(self, matrix: Matrix) -> SparseBlock:
        return SparseBlock(*_expand(matrix, self.levels, self.knots, self.offsets))


@kernel
def _expand(
    matrix: Matrix, levels: Ints, knots: Floats32, offsets: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats32]:
    most = 2 * len(matrix) * len(levels)
    starts, indices, values = (
        np.zeros(len(matrix) + 1, np.int64),
        np.empty(most, np.int32),
        np.empty(most, np.float32),
    )
    end = 0
    for row in range(len(matrix)):
        for column in range(len(levels)):
            value, slot, share = np.float64(matrix[row, column]), offsets[column], 1.0
            if levels[column]:
                if 0 <= value < offsets[column + 1] - slot - 1:
                    slot += 1 + int(value)
            elif not np.isnan(value):
                above = 0
                while above < KNOTS and knots[column, above] < value:
                    above += 1
                if 0 < above < KNOTS:
                    below = np.float64(knots[column, above - 1])
                    share = (value - below) / (knots[column, above] - below)
                    indices[end], values[end] = slot + above, 1 - share
                    end += 1
                slot += 1 + min(above, KNOTS - 1)
            indices[end], values[end] = slot, share
            end += 1
        starts[row + 1] = end
    return starts, indices[:end], values[:end]
