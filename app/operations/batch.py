"""The rows of a request, whatever form they came in."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec

from softmargin.arrays import Ints
from softmargin.encoded import Encoded
from softmargin.features.alignment import align_rows
from softmargin.features.encoder import Encoder
from softmargin.reports.explanations import texts_of
from softmargin.tables.names import match_names
from softmargin.tables.table import Table


class RowBatch(msgspec.Struct, gc=False):
    """Decoded JSON rows, or the rows of tensors."""

    rows: Sequence[Any]
    columns: list[str] | None
    by_position: bool  # nothing names the cells, so they are taken in the order of the model's features
    nbytes: int
    decimal: str | None = None
    day_first: bool | None = None

    @property
    def size(self) -> int:
        return len(self.rows)

    def strings_in_a_row(self) -> int:
        """In the first, which stands for all."""
        row = self.rows[0]
        if isinstance(row, msgspec.Struct):
            row = msgspec.structs.astuple(row)
        elif isinstance(row, dict):
            row = list(row.values())
        return sum(isinstance(cell, str) for cell in row) if isinstance(row, list | tuple) else 0

    def encode(self, encoder: Encoder) -> tuple[Encoded, list[str]]:
        return encoder.encode_rows(self.rows, self.columns, self.decimal, self.day_first)

    def texts(self, encoder: Encoder) -> list[list[Any]]:
        """The cells of each text feature."""
        rows = align_rows(self.rows, self.columns, encoder.names) if self.rows else []
        return [[row[source] for row in rows] for source in encoder.sparse_sources]

    def column(self, name: str) -> dict[str, list[Any]]:
        """The column's cells under the request's spelling of its name, or nothing if it is absent."""
        return find_columns([name], self.rows, self.columns or [])

    def lines(self) -> None:
        return None


class TableBatch(msgspec.Struct, gc=False):
    """A file's rows, or the chosen ones among them."""

    table: Table
    chosen: Ints | None = None

    @property
    def size(self) -> int:
        return self.table.rows if self.chosen is None else len(self.chosen)

    @property
    def nbytes(self) -> int:
        return int(self.table.frame.estimated_size())

    @property
    def by_position(self) -> bool:
        return self.table.by_position

    def encode(self, encoder: Encoder) -> tuple[Encoded, list[str]]:
        return encoder.encode(self.table, self.chosen)

    def texts(self, encoder: Encoder) -> list[list[Any]]:
        return texts_of(encoder, self.table, self.chosen)

    def column(self, name: str) -> dict[str, list[Any]]:
        spelling = self.table.find(name)
        return {} if spelling is None else {spelling: self.table.ids(spelling, self.chosen)}

    def lines(self) -> list[int] | None:
        """Each row's line in the file, if any was skipped."""
        return self.table.line_numbers(self.chosen) if self.table.skipped else None


Batch: TypeAlias = RowBatch | TableBatch


def find_columns(names: list[str], rows: Sequence[Any], columns: list[str]) -> dict[str, list[Any]]:
    """Those of the named columns that JSON rows have, as they spell them. The rows may be unchecked."""
    keyed = [
        row if isinstance(row, dict) else dict(zip(columns, row, strict=False))
        for row in rows
        if isinstance(row, dict | list)
    ]
    spellings = match_names(names, set().union(*keyed) or columns)
    return {name: [row.get(name) for row in keyed] for name in spellings if name is not None}
