"""The one encoder of training and prediction: cells in, a float32 matrix out."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from softmargin.arrays import Floats32, Ints, Matrix
from softmargin.encoded import Encoded
from softmargin.errors import InvalidInputError
from softmargin.features.categories import Codebook
from softmargin.features.feature import Category, Date, Feature, Number
from softmargin.features.packing import RowPacker
from softmargin.features.quantities import encode_quantity, settle_strays
from softmargin.tables.names import require_names
from softmargin.tables.notation import Notation, Quantity, parse_cells, shown_notation
from softmargin.tables.row_lists import check_arrays, check_objects

if TYPE_CHECKING:
    from softmargin.tables.table import Table

_PURPOSE = "the model"
_COLUMNS_AT_ONCE = 16  # one cache line of each row


class _Schema(msgspec.Struct, forbid_unknown_fields=True):
    features: list[Feature]


class Encoder:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = list(features)
        self.names = [feature.name for feature in features]
        widths = [len(feature.parts) if isinstance(feature, Date) else 1 for feature in features]
        levels = [len(feature.categories) if isinstance(feature, Category) else 0 for feature in features]
        self.sources = np.repeat(np.arange(len(features), dtype=np.int32), widths)
        self.levels = np.array(levels, np.int32)[self.sources]

        self._codebooks = {item.name: Codebook(item) for item in features if isinstance(item, Category)}
        self._packer = RowPacker(features, self._codebooks, len(self.levels))
        self._pick_named = _picker(self.names)

    def __reduce__(self) -> tuple[type[Self], tuple[list[Feature]]]:
        return type(self), (self.features,)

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

    def encode(self, table: "Table", rows: Ints | None = None) -> tuple[Encoded, list[str]]:
        """Encodes a table, or only some of its rows."""
        warnings = list(table.warnings)
        names = require_names(self.names, table.names, _PURPOSE)
        columns = (
            column
            for feature, name in zip(self.features, names, strict=True)
            for column in self._encode_column(feature, table, name, rows, warnings)
        )
        return Encoded(self._assemble(columns, table.rows if rows is None else len(rows))), warnings

    def encode_rows(
        self,
        rows: Sequence[Any],
        columns: Sequence[str] | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
    ) -> tuple[Encoded, list[str]]:
        """Encodes decoded JSON objects, or arrays in the order of `columns` or else of the features."""
        if not rows:
            return Encoded(np.empty((0, len(self.levels)), np.float32)), []
        aligned = self._align(rows, columns)
        if (matrix := self._packer.pack(aligned)) is not None:
            return Encoded(matrix), []
        warnings: list[str] = []
        encoded = [
            column
            for feature, cells in zip(self.features, zip(*aligned, strict=True), strict=True)
            for column in self._encode_cells(feature, cells, decimal, day_first, warnings)
        ]
        return Encoded(np.array(encoded, np.float32).T.copy()), warnings

    def _align(self, rows: Sequence[Any], columns: Sequence[str] | None) -> Sequence[Sequence[Any]]:
        """Each row's cells in the order of the features."""
        if isinstance(rows[0], msgspec.Struct):
            return list(map(msgspec.structs.astuple, rows))
        if isinstance(rows[0], dict):
            try:
                return list(map(self._pick_named, rows))
            except (KeyError, TypeError):
                return list(self._align_loosely(rows))
        names = self.names if columns is None else columns
        check_arrays(rows, names)
        if names == self.names:
            return rows
        positions = {name: position for position, name in enumerate(names)}
        pick = _picker([positions[name] for name in require_names(self.names, names, _PURPOSE)])
        return list(map(pick, rows))

    def _align_loosely(self, rows: Sequence[Any]) -> Iterator[Sequence[Any]]:
        check_objects(rows)
        keys, pick = None, self._pick_named
        for number, row in enumerate(rows):
            if row.keys() != keys:
                keys = row.keys()
                pick = _picker(require_names(self.names, list(keys), f"{_PURPOSE} in row {number}"))
            yield pick(row)

    def _encode_cells(
        self,
        feature: Feature,
        cells: Sequence[Any],
        decimal: str | None,
        day_first: bool | None,
        warnings: list[str],
    ) -> Sequence[Any]:
        def settled(notation: Notation, quantity: Quantity) -> Notation:
            return notation.updated(shown_notation(cells, quantity, decimal, day_first))

        if isinstance(feature, Category):
            codebook = self._codebooks[feature.name]
            try:
                return [list(map(codebook.known.__getitem__, cells))]
            except (KeyError, TypeError):
                notation = feature.notation and settled(feature.notation, "number")
                return [codebook.encode(cells, notation, warnings)]
        if isinstance(feature, Number) and (plain := _plain_numbers(cells, feature.offset)):
            return [plain]
        parsed = parse_cells(cells, feature.type, settled(feature.notation, feature.type))
        return encode_quantity(feature, settle_strays(feature, parsed, cells.__getitem__, warnings), warnings)

    def _encode_column(
        self, feature: Feature, table: "Table", name: str, rows: Ints | None, warnings: list[str]
    ) -> list[Floats32]:
        shown = table.column(name).notation
        if isinstance(feature, Category):
            values, positions = table.distinct(name, rows)
            notation = feature.notation and feature.notation.updated(shown)
            codes = self._codebooks[feature.name].encode(values, notation, warnings)
            return [np.array(codes, np.float32)[positions]]
        parsed = table.parse(name, feature.type, feature.notation.updated(shown), rows)
        cells: Any = table.cells(name, rows) if len(parsed.strays) else []
        return encode_quantity(feature, settle_strays(feature, parsed, cells.__getitem__, warnings), warnings)

    def _assemble(self, columns: Iterator[Floats32], rows: int) -> Matrix:
        """Writing one column at a time would miss the cache on every value."""
        matrix = np.empty((rows, len(self.levels)), np.float32)
        for start in range(0, len(self.levels), _COLUMNS_AT_ONCE):
            group = list(islice(columns, _COLUMNS_AT_ONCE))
            for top in range(0, rows, 4096):
                block = np.array([column[top : top + 4096] for column in group])
                matrix[top : top + 4096, start : start + len(group)] = block.T
        return matrix


def _picker(keys: Sequence[Any]) -> Callable[[Any], Sequence[Any]]:
    """Like itemgetter, but it gives a tuple for a single key too."""
    return itemgetter(*keys) if len(keys) > 1 else lambda row: (row[keys[0]],)


def _plain_numbers(cells: Sequence[Any], offset: float) -> list[float] | None:
    """None if a cell needs parsing, or is too large for single precision."""
    try:
        values = [math.nan if cell is None else cell - offset for cell in cells]
    except (TypeError, OverflowError):
        return None
    return None if any(abs(value) > 3e38 for value in values) else values
