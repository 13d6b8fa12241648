"""Puts the cells of decoded rows in the order of a model's features."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import msgspec

from softmargin.tables.names import require_names
from softmargin.tables.row_lists import check_arrays, check_objects

PURPOSE = "the model"


def align_rows(
    rows: Sequence[Any], columns: Sequence[str] | None, names: list[str]
) -> Sequence[Sequence[Any]]:
    """Rows are structs, objects, or arrays in the order of `columns` or else of `names`."""
    if isinstance(rows[0], msgspec.Struct):
        return list(map(msgspec.structs.astuple, rows))
    if isinstance(rows[0], dict):
        try:
            return list(map(_picker(names), rows))
        except (KeyError, TypeError):
            return list(_align_loosely(rows, names))
    check_arrays(rows, names if columns is None else columns)
    if columns is None or columns == names:
        return rows
    return list(map(_picker(positions_of(names, columns)), rows))


def positions_of(names: Sequence[str], columns: Sequence[str]) -> list[int]:
    """Where each name is among the columns. Of two equal columns, the first counts."""
    positions = {name: position for position, name in reversed(list(enumerate(columns)))}
    return [positions[name] for name in require_names(names, columns, PURPOSE)]


def _align_loosely(rows: Sequence[Any], names: list[str]) -> Iterator[Sequence[Any]]:
    check_objects(rows)
    keys, pick = None, _picker(names)
    for number, row in enumerate(rows):
        if row.keys() != keys:
            keys = row.keys()
            pick = _picker(require_names(names, list(keys), f"{PURPOSE} in row {number}"))
        yield pick(row)


def _picker(keys: Sequence[Any]) -> Callable[[Any], Sequence[Any]]:
    """Like itemgetter, but it gives a tuple for a single key too."""
    return itemgetter(*keys) if len(keys) > 1 else lambda row: (row[keys[0]],)
