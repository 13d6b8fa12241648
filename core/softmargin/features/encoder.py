"""The one encoder of training and prediction. It hands each column to its feature, which has the rules."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import islice
from operator import or_
from typing import Any, Self

import msgspec
import numpy as np

from softmargin.arrays import Floats32, Ints, Matrix
from softmargin.encoded import Encoded
from softmargin.errors import InvalidInputError
from softmargin.features.alignment import PURPOSE, align_rows, positions_of
from softmargin.features.feature import Feature
from softmargin.features.number import Number
from softmargin.features.packing import Packer
from softmargin.features.registry import FEATURES
from softmargin.limits import ANY_SIZE
from softmargin.tables.column_cells import Cells, Dialect, ListCells
from softmargin.tables.frames import as_array, column_names, positional_names, split_columns
from softmargin.tables.names import require_names, unique_names
from softmargin.tables.reading import read_frame
from softmargin.tables.table import Table, TableCells

_COLUMNS_AT_ONCE = 16  # one cache line of each row
_NO_OPTIONS = Dialect()
_STORED: Any = list[reduce(or_, FEATURES.values())]  # type: ignore[misc]
_Schema: Any = msgspec.defstruct("Schema", [("features", _STORED)], forbid_unknown_fields=True)


class Encoder:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = list(features)
        self.names = [feature.name for feature in features]
        # For each dense column its number of categories, or 0, and its feature. Then each sparse block's.
        self.levels = np.array([count for feature in features for count in feature.levels], np.int32)
        self.sources = np.array([at for at, item in enumerate(features) for _ in item.levels], np.int32)
        self.sparse_sources = [at for at, feature in enumerate(features) if feature.sparse_width]
        self._packer = Packer(features)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def to_json(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(_Schema(self.features)))

    @classmethod
    def from_json(cls, value: Any) -> Self:
        try:
            features = msgspec.convert(value, _Schema).features
        except msgspec.ValidationError as error:
            raise InvalidInputError(f"The model's features are damaged: {error}.") from error
        if not features or len({feature.name for feature in features}) < len(features):
            raise InvalidInputError("The model's features are damaged: there are none, or two share a name.")
        return cls(features)

    @cached_property
    def row_type(self) -> type:
        """What JSON objects decode to quickest, for `encode_rows`. A struct takes half the time of a dict."""
        if re.search(r'["\\\x00-\x1f]', "".join(self.names)):
            return dict  # msgspec has no fields with names that JSON escapes
        fields = {f"field_{at}": name for at, name in enumerate(self.names)}
        typed = [(field, float | int | str | bool | None) for field in fields]
        return msgspec.defstruct("Row", typed, rename=fields, gc=False)

    def encode(self, table: Table, rows: Ints | None = None) -> tuple[Encoded, list[str]]:
        """Encodes a table, or only some of its rows."""
        columns = [TableCells(table, name, rows) for name in require_names(self.names, table.names, PURPOSE)]
        return self._encode_columns(columns, table.rows if rows is None else len(rows), list(table.warnings))

    def encode_rows(
        self,
        rows: Sequence[Any],
        columns: Sequence[str] | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
    ) -> tuple[Encoded, list[str]]:
        """Encodes decoded JSON objects, or arrays in the order of `columns` or else of the features."""
        aligned = align_rows(rows, columns, self.names) if rows else []
        if decimal is None and (packed := self._pack(aligned)) is not None:
            return packed
        dialect = Dialect(decimal, day_first)
        cells = [ListCells(name, [row[at] for row in aligned], dialect) for at, name in enumerate(self.names)]
        return self._encode_columns(cells, len(aligned), [])

    def encode_frame(self, data: Any, columns: Sequence[str] | None = None) -> tuple[Encoded, list[str]]:
        """Encodes a frame or a 2-D array. `columns` names its columns by position, whatever they are called.

        With neither `columns` nor names of its own, they are in the order of the features.
        """
        if (array := as_array(data, numbers=self._packer.only_numbers)) is not None:
            names = _names_of(array.shape[1], columns, column_names(data), self.names)
            if names != self.names:
                array = array[:, positions_of(self.names, names)]
            if array.dtype == object:
                rows = array.tolist()
                if packed := self._pack(rows) or self._pack(self._unquoted(rows)):
                    return packed
            elif (matrix := self._packer.pack_array(array)) is not None:
                return Encoded(matrix), []
        header, cells = split_columns(data)
        places = positions_of(self.names, _names_of(len(cells), columns, header, self.names))
        wanted = {name: cells[at] for name, at in zip(self.names, places, strict=True)}
        return self.encode(read_frame(wanted, ANY_SIZE, self.names))

    def _unquoted(self, rows: list[list[Any]]) -> list[list[Any]]:
        """One blank cell makes pandas read a column of numbers as text, and its other rows stay so."""
        for at, feature in enumerate(self.features):
            if isinstance(feature, Number):
                for row in rows:
                    row[at] = feature.unquoted(row[at])
        return rows

    def _pack(self, rows: Sequence[Sequence[Any]]) -> tuple[Encoded, list[str]] | None:
        if (matrix := self._packer.pack_rows(rows)) is None:
            return None
        if not self.sparse_sources:
            return Encoded(matrix), []
        warnings: list[str] = []
        cells = {
            at: ListCells(self.names[at], [row[at] for row in rows], _NO_OPTIONS)
            for at in self.sparse_sources
        }
        return Encoded(
            matrix, tuple(self.features[at].encode_sparse(cells[at], warnings) for at in cells)
        ), warnings

    def _encode_columns(
        self, cells: Sequence[Cells], rows: int, warnings: list[str]
    ) -> tuple[Encoded, list[str]]:
        pairs = zip(self.features, cells, strict=True)
        dense = (column for item, part in pairs if item.levels for column in item.encode(part, warnings))
        matrix = self._assemble(dense, rows)
        sparse = tuple(self.features[at].encode_sparse(cells[at], warnings) for at in self.sparse_sources)
        return Encoded(matrix, sparse), warnings

    def _assemble(self, columns: Iterator[Floats32], rows: int) -> Matrix:
        """Writing one column at a time would miss the cache on every value."""
        matrix = np.empty((rows, len(self.levels)), np.float32)
        for start in range(0, len(self.levels), _COLUMNS_AT_ONCE):
            group = list(islice(columns, _COLUMNS_AT_ONCE))
            for top in range(0, rows, 4096):
                block = np.array([column[top : top + 4096] for column in group])
                matrix[top : top + 4096, start : start + len(group)] = block.T
        return matrix


def _names_of(
    width: int, given: Sequence[str] | None, own: list[str] | None, features: list[str]
) -> list[str]:
    if given is not None or own is None:
        return positional_names(width, given or features)
    return own if set(features) <= set(own) else unique_names(own)[0]  # as training named blanks and repeats
