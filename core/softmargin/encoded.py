"""Rows as learners see them."""

from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats32, Ints, Matrix


class SparseBlock(msgspec.Struct, frozen=True, gc=False):
    """Compressed sparse rows. SciPy's class takes longer to construct than one row takes to score."""

    starts: NDArray[np.int64]  # row r owns the entries from starts[r] to starts[r + 1]
    indices: NDArray[np.int32]
    values: Floats32

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, rows: Ints | slice) -> Self:
        firsts = self.starts[:-1][rows]
        lengths = self.starts[1:][rows] - firsts
        starts = np.concatenate([[0], np.cumsum(lengths)])
        entries = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)
        return type(self)(starts, self.indices[entries], self.values[entries])


class Encoded(msgspec.Struct, frozen=True, gc=False):
    dense: Matrix
    sparse: tuple[SparseBlock, ...] = ()  # one for each feature that is too wide for the matrix

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Ints | slice) -> Self:
        return type(self)(self.dense[rows], tuple(block[rows] for block in self.sparse))
