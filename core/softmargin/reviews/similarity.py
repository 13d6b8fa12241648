"""How alike training rows are. It is worked out from the table when needed, so nothing more is stored."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from softmargin.arrays import Floats32, Ints, Matrix
from softmargin.encoded import Encoded
from softmargin.learners.gaussian.space import NUMBER, Space
from softmargin.learners.least_squares.views import View
from softmargin.learners.sample import Sample

_SHARPNESS = 6.0  # the mean squared distance between rows, in kernel widths
_SCALING_ROWS = 5000


class Similarity:
    """One kernel over the numbers and categories, and one over the text, if the table has them."""

    def __init__(self, rows: Encoded, levels: Ints, positions: Ints) -> None:
        """`rows` are the training rows at `positions`, which ascend. No other row can be compared."""
        self.positions, self._rows = positions, rows
        self._place = _fit_placing(rows, levels) if len(levels) else None
        self._widths = [int(block.indices.max(initial=0)) + 1 for block in rows.sparse]

    def between(self, some: Ints, others: Ints) -> list[Floats32]:
        """For each kernel a matrix (some, others), from 0 for nothing in common to 1 for a copy."""
        first, second = (self._rows[np.searchsorted(self.positions, rows)] for rows in (some, others))
        kernels = []
        if self._place:
            kernels.append(_matern(self._place(first.dense), self._place(second.dense)))
        if self._widths:
            kernels.append((self._text(first) @ self._text(second).T).toarray())
        return kernels

    def _text(self, rows: Encoded) -> sparse.csr_array:
        """All the text of each row, at unit length."""
        blocks = [block.to_scipy(width) for block, width in zip(rows.sparse, self._widths, strict=True)]
        joined = sparse.hstack(blocks, "csr")
        joined.data = joined.data / np.repeat(np.sqrt((joined * joined).sum(axis=1)), np.diff(joined.indptr))
        return joined


def _fit_placing(rows: Encoded, levels: Ints) -> Callable[[Matrix], Floats32]:
    """Turns rows into points. Long tails are bent in, so that a few outliers do not set a column's scale."""
    some = Encoded(np.ascontiguousarray(rows.dense[:: max(len(rows) // _SCALING_ROWS, 1)]))
    space = Space.fit(Sample(some, levels, np.zeros(len(some), np.int32), np.ones(len(some)), 1))
    metric = (
        View.bent(space.transform(some.dense), space.codes == NUMBER, at=1.5).sharpened(_SHARPNESS).metric
    )
    return lambda matrix: metric.apply(space.transform(matrix))


def _matern(some: Floats32, others: Floats32) -> Floats32:
    squares = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    distances = np.sqrt(squares.clip(0))
    return (1 + distances) * np.exp(-distances)
