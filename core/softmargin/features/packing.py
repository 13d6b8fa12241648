"""The quick road from JSON rows to the matrix, for cells that need no tidying and raise no doubt."""

import math
import struct
from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import Any

import numpy as np

from softmargin.arrays import Matrix
from softmargin.features.categories import Codebook
from softmargin.features.feature import Date, Feature, Number
from softmargin.features.quantities import date_parts
from softmargin.tables.dates import parse_date


class RowPacker:
    """`struct` converts a whole row in one call, and refuses text and overflow where NumPy would not."""

    def __init__(self, features: Sequence[Feature], codebooks: Mapping[str, Codebook], width: int) -> None:
        placed = list(enumerate(features))
        self._codes = [(at, codebooks[item.name].known) for at, item in placed if item.name in codebooks]
        self._offsets = [(at, item.offset) for at, item in placed if isinstance(item, Number) and item.offset]
        # From the right, since a date widens into several cells.
        self._dates = [(at, item) for at, item in reversed(placed) if isinstance(item, Date)]
        self._only_numbers = not (self._codes or self._offsets or self._dates)
        self._pack = struct.Struct(f"={width}f").pack
        self._width = width

    def pack(self, rows: Sequence[Sequence[Any]]) -> Matrix | None:
        """The matrix of rows in the features' order, or None if any cell needs a closer look."""
        try:
            packed = self._pack_all(rows)
        except (KeyError, TypeError, OverflowError, struct.error):
            return None
        matrix: Matrix = np.ndarray((len(rows), self._width), np.float32, packed)
        return None if np.count_nonzero(np.isinf(matrix)) else matrix

    def _pack_all(self, rows: Sequence[Sequence[Any]]) -> bytearray:
        if self._only_numbers:
            try:
                return bytearray().join(starmap(self._pack, rows))
            except struct.error:
                pass  # most likely a null
        return bytearray().join(map(self._pack_row, rows))

    def _pack_row(self, row: Sequence[Any]) -> bytes:
        cells = [math.nan if cell is None else cell for cell in row]
        for at, codes in self._codes:
            cells[at] = codes[row[at]]
        for at, offset in self._offsets:
            cells[at] -= offset
        for at, date in self._dates:
            seconds = math.nan if row[at] is None else parse_date(row[at], day_first=None)
            if seconds is None:
                raise TypeError
            cells[at : at + 1] = date_parts(seconds, date.parts, date.offset)
        return self._pack(*cells)
