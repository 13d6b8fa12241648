"""How alike training rows are. It is worked out from the table when needed, so nothing more is stored."""

import numpy as np
from scipy import sparse

from softmargin.arrays import Floats32, Ints
from softmargin.encoded import Encoded, SparseBlock
from softmargin.learners.gaussian.space import NUMBER, Space
from softmargin.learners.least_squares.views import View
from softmargin.learners.sample import Sample

_SHARPNESS = 6.0  # the mean squared distance between rows, in kernel widths
_SCALING_ROWS = 5000


class Similarity:
    """One kernel over the numbers and categories, and one over the text, if the table has them."""

    def __init__(self, rows: Encoded, levels: Ints, positions: Ints) -> None:
        """`rows` are the training rows at `positions`, which ascend. No other row can be compared."""
        self.positions = positions
        self._points = _place(rows, levels) if len(levels) else None
        self._text = _join(rows.sparse) if rows.sparse else None

    def between(self, some: Ints, others: Ints) -> list[Floats32]:
        """For each kernel a matrix (some, others), from 0 for nothing in common to 1 for a copy."""
        some, others = np.searchsorted(self.positions, some), np.searchsorted(self.positions, others)
        kernels = []
        if self._points is not None:
            kernels.append(_matern(self._points[some], self._points[others]))
        if self._text is not None:
            kernels.append((self._text[some] @ self._text[others].T).toarray())
        return kernels


def _place(rows: Encoded, levels: Ints) -> Floats32:
    """Long tails are bent in, so that a few outliers do not set a column's scale."""
    some = rows[:: max(len(rows) // _SCALING_ROWS, 1)]
    space = Space.fit(Sample(some, levels, np.zeros(len(some), np.int32), np.ones(len(some)), 1))
    view = View.bent(space.transform(rows.dense), space.codes == NUMBER, at=1.5)
    return view.sharpened(_SHARPNESS).points


def _matern(some: Floats32, others: Floats32) -> Floats32:
    squares = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    distances = np.sqrt(squares.clip(0))
    return (1 + distances) * np.exp(-distances)


def _join(blocks: tuple[SparseBlock, ...]) -> sparse.csr_array:
    """The blocks side by side, with rows of unit length."""
    parts = [
        sparse.csr_array(
            (block.values, block.indices, block.starts), (len(block), block.indices.max(initial=0) + 1)
        )
        for block in blocks
    ]
    joined = sparse.hstack(parts, "csr")
    lengths = np.sqrt(joined.power(2).sum(axis=1))
    joined.data /= np.repeat(lengths, np.diff(joined.indptr))
    return joined
