"""The quick road from rows to the matrix. It has no rules: whatever is unusual is left to the features."""

import math
import struct
from collections.abc import Sequence
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats32, Matrix
from softmargin.compiled import kernel
from softmargin.features.feature import Feature


class Packer:
    """`struct` converts a whole row in one call, and refuses text and overflow where NumPy would not."""

    def __init__(self, features: Sequence[Feature]) -> None:
        shortcuts = [(at, item.shortcut(), len(item.levels)) for at, item in enumerate(features)]
        self._single = [(at, convert) for at, convert, width in shortcuts if convert and width == 1]
        # From the right, since these change the length of the row.
        self._wide = [(at, convert) for at, convert, width in reversed(shortcuts) if convert and width != 1]
        self.only_numbers = not (self._single or self._wide)
        limits = [(*item.usual, item.complete) for item in features for _ in item.levels]
        self._limits = np.array(limits, np.float32).reshape(-1, 3).T.copy()
        self._pack = struct.Struct(f"={len(limits)}f").pack

    def pack_rows(self, rows: Sequence[Sequence[Any]]) -> Matrix | None:
        """The matrix of rows in the features' order, or None if any cell needs a closer look."""
        try:
            packed = self._pack_all(rows)
        except (KeyError, TypeError, OverflowError, struct.error):
            return None
        matrix: Matrix = np.ndarray((len(rows), self._limits.shape[1]), np.float32, packed)
        return matrix if _is_usual(matrix, self._limits) else None

    def pack_array(self, numbers: NDArray[Any]) -> Matrix | None:
        """The same for an array of numbers, which must have a column for each feature."""
        with np.errstate(over="ignore"):
            matrix = np.require(numbers, np.float32, ("C", "W", "A"))
        return matrix if _is_usual(matrix, self._limits) else None

    def _pack_all(self, rows: Sequence[Sequence[Any]]) -> bytearray:
        if self.only_numbers:
            try:
                return bytearray().join(starmap(self._pack, rows))
            except struct.error:
                pass  # most likely a null
        return bytearray().join(map(self._pack_row, rows))

    def _pack_row(self, row: Sequence[Any]) -> bytes:
        cells = [math.nan if cell is None else cell for cell in row]
        for at, convert in self._single:
            cells[at] = convert(row[at])
        for at, convert in self._wide:
            cells[at : at + 1] = convert(row[at])
        return self._pack(*cells)


@kernel
def _is_usual(matrix: Matrix, limits: Floats32) -> bool:
    """`limits` has each column's lowest and highest usual value, and 1 if it always had a value."""
    unusual = 0
    for row in range(len(matrix)):
        for column in range(limits.shape[1]):
            value = matrix[row, column]
            is_gap = (value != value) & (limits[2, column] != 0)
            unusual += (value < limits[0, column]) | (value > limits[1, column]) | is_gap
    return unusual == 0
