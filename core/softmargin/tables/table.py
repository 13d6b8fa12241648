"""A table that has been read: its cells as they came, and what each column appears to hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np
import polars as pl

from softmargin.arrays import Ints
from softmargin.tables.cells import is_missing
from softmargin.tables.column_cells import Cells, Dialect, Distinct
from softmargin.tables.grid import columns_of, describe_row
from softmargin.tables.names import match_names
from softmargin.tables.notation import Notation, Parsed, Quantity, parse_cell
from softmargin.tables.number_styles import NumberStyle
from softmargin.tables.series import as_plain, find_distinct, parse_series

ColumnType: TypeAlias = Literal["number", "category", "date", "text"]
RowNumbers: TypeAlias = Sequence[int] | Ints


class Column(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    type: ColumnType
    missing: int
    notation: Notation = Notation()
    strays: int = 0  # words among the numbers or dates; they count as missing too
    literals: tuple[str, ...] = ()  # values here, although they are spelled like missing ones

    def lacks(self, text: str) -> bool:
        return is_missing(text) and text not in self.literals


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
    dialect: Dialect | None = None  # of rows that were read for a model
    lines: Ints | None = None  # each row's line in its text file, or its row in its sheet, from 1
    skipped: bool = False  # whether any line or row of the file was, besides the header
    styles: dict[str, NumberStyle] = field(default_factory=dict)  # of a file's columns of numbers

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

    def place(self, row: int) -> str:
        return describe_row(row, self.lines)

    def line_numbers(self, rows: RowNumbers | None = None) -> list[int] | None:
        if self.lines is None:
            return None
        return (self.lines if rows is None else self.lines[np.asarray(rows, np.int64)]).tolist()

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
        cells, column = as_plain(self.cells(name, rows)), self.column(name)
        if cells.dtype.is_float():
            return cells.set(~cells.is_finite().fill_null(False), None).to_list()
        if cells.dtype != pl.String or self.typed:
            return cells.to_list()
        texts = [None if text is None or column.lacks(text) else text for text in cells.to_list()]
        # As numbers, padded codes would lose their zeros, long ones their last digits, and times their form.
        if column.type != "number" or self.cells(name).str.contains(r"^0[0-9]|^-?[0-9]{16,}$|:").any():
            return texts
        return [text and _json_number(text, column.notation) for text in texts]

    def ids(self, name: str, rows: RowNumbers | None = None) -> list[Any]:
        """A column's cells as they were sent. Only a text file's plain integers are given as numbers."""
        cells = self.cells(name, rows)
        if cells.dtype != pl.String:
            return self.values(name, rows)
        is_plain = not self.typed and cells.str.contains(r"^(0|-?[1-9][0-9]{0,14})$").all()
        return (cells.cast(pl.Int64) if is_plain and self.column(name).type == "number" else cells).to_list()


class TableCells(Cells):
    """A table's column, or its cells in some rows, for a feature to fit or encode."""

    def __init__(self, table: Table, name: str, rows: Ints | None = None) -> None:
        self.table, self.name, self.rows = table, name, rows
        self.column, self.dialect = table.column(name), table.dialect

    @property
    def series(self) -> pl.Series:
        return self.table.cells(self.name, self.rows)

    @property
    def shown(self) -> Notation:
        return self.column.notation

    def __getitem__(self, row: int) -> Any:
        return self.table.cells(self.name)[self._in_table(row)]

    def distinct(self) -> Distinct:
        return find_distinct(self.series)

    def parse(self, quantity: Quantity, notation: Notation) -> Parsed:
        return parse_series(self.series, quantity, notation)

    def first(self, pattern: str) -> int | None:
        if self.table.cells(self.name).dtype != pl.String:
            return None
        return next(iter(self.series.str.contains(pattern).arg_true()), None)

    def place(self, row: int) -> str:
        return self.table.place(self._in_table(row))

    def _in_table(self, row: int) -> int:
        return row if self.rows is None else int(self.rows[row])


def _json_number(text: str, notation: Notation) -> int | float | str:
    number = parse_cell(text, "number", notation)
    if number is None or not math.isfinite(number):
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
