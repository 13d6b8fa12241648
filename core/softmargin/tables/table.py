"""A table that has been read: its cells as they came, and what each column appears to hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np
import polars as pl

from softmargin.arrays import Ints
from softmargin.tables.cells import is_missing
from softmargin.tables.grid import columns_of
from softmargin.tables.names import match_names
from softmargin.tables.notation import Notation, Parsed, Quantity, parse_cell
from softmargin.tables.series import Distinct, find_distinct, parse_series

ColumnType: TypeAlias = Literal["number", "category", "date", "text"]
RowNumbers: TypeAlias = Sequence[int] | Ints


class Column(msgspec.Struct, frozen=True):
    name: str
    type: ColumnType
    missing: int
    notation: Notation = Notation()
    strays: int = 0  # words among the numbers or dates; they count as missing too


@dataclass(frozen=True)
class Table:
    """A column's type is a proposal for training. The cells keep their spelling, so that a model can
    read them by its own schema: `007` is still there when the rest of a file looks like numbers."""

    frame: pl.DataFrame
    columns: list[Column]
    warnings: list[str]
    typed: bool  # whether the format tells 7 from "7", as JSON and Parquet do
    mixed: dict[str, str]  # for a JSON column of several types, two cells that show it
    by_position: bool = False  # JSON arrays that came without the names of their columns

    @property
    def rows(self) -> int:
        return self.frame.height

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _cells(self) -> dict[str, pl.Series]:
        return columns_of(self.frame)

    def column(self, name: str) -> Column:
        return self._by_name[name]

    def find(self, name: str | None) -> str | None:
        """This table's spelling of a name, if it has such a column."""
        return None if name is None else match_names([name], self._by_name)[0]

    def cells(self, name: str, rows: RowNumbers | None = None) -> pl.Series:
        cells = self._cells[name]
        return cells if rows is None else cells.gather(np.asarray(rows, np.int64))

    def distinct(self, name: str, rows: RowNumbers | None = None) -> Distinct:
        return find_distinct(self.cells(name, rows))

    def parse(
        self, name: str, quantity: Quantity, notation: Notation, rows: RowNumbers | None = None
    ) -> Parsed:
        return parse_series(self.cells(name, rows), quantity, notation)

    def has_fractions(self, name: str, rows: RowNumbers | None = None) -> bool:
        column = self.column(name)
        if column.type != "number" or self.cells(name).dtype.is_integer():
            return False
        values = self.parse(name, "number", column.notation, rows).values
        return bool(np.any(values > np.floor(values)))

    def values(self, name: str, rows: RowNumbers | None = None) -> list[Any]:
        """A column's cells as JSON can carry them."""
        cells, column = self.cells(name, rows), self.column(name)
        if cells.dtype.is_float():
            return cells.set(~cells.is_finite().fill_null(False), None).to_list()
        if cells.dtype.is_temporal():
            return cells.cast(pl.String).to_list()
        if cells.dtype != pl.String or self.typed:
            return cells.to_list()
        texts = [None if text is None or is_missing(text) else text for text in cells.to_list()]
        # As numbers, padded codes would lose their zeros, long ones their last digits, and times their form.
        if column.type != "number" or self.cells(name).str.contains(r"^0[0-9]|^-?[0-9]{16,}$|:").any():
            return texts
        return [text and _json_number(text, column.notation) for text in texts]


def _json_number(text: str, notation: Notation) -> int | float | str:
    number = parse_cell(text, "number", notation)
    if number is None or not math.isfinite(number):
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
