"""Rows as learners see them."""

from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from softmargin.arrays import Floats32, Ints, Matrix


class SparseBlock(msgspec.Struct, frozen=True, gc=False):
    """Compressed sparse rows. SciPy's class takes longer to construct than one row takes to score."""

    starts: NDArray[np.int64]  # row r owns the entries from starts[r] to starts[r + 1]
    indices: NDArray[np.int32]
    values: Floats32

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, rows: Ints | slice) -> Self:
        taken = self.to_scipy()[rows]
        return type(self)(
            taken.indptr.astype(np.int64), taken.indices.astype(np.int32, copy=False), taken.data
        )

    @classmethod
    def stacked(cls, blocks: Sequence[Self]) -> Self:
        """The rows of each block in turn."""
        lengths = np.concatenate([[0], *(np.diff(block.starts) for block in blocks)])
        indices = np.concatenate([block.indices for block in blocks])
        return cls(np.cumsum(lengths), indices, np.concatenate([block.values for block in blocks]))

    @property
    def width(self) -> int:
        """Up to the last column that has an entry."""
        return int(self.indices.max(initial=0)) + 1

    def project(self, columns: int) -> Matrix:
        """A random projection, which keeps the distances between rows about as they are."""
        directions = np.random.default_rng(0).standard_normal((self.width, columns), np.float32)
        return self.to_scipy(len(directions)) @ directions

    def to_scipy(self, width: int = 2**31 - 1) -> csr_array:
        """With no copy of the entries, which SciPy would widen to match 64-bit starts."""
        starts = self.starts.astype(np.int32) if len(self.values) < 2**31 else self.starts
        return csr_array((self.values, self.indices, starts), (len(self), width))


class Encoded(msgspec.Struct, frozen=True, gc=False):
    dense: Matrix
    sparse: tuple[SparseBlock, ...] = ()  # one for each feature that is too wide for the matrix

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Ints | slice) -> Self:
        return type(self)(self.dense[rows], tuple(block[rows] for block in self.sparse))
