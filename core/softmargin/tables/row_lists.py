"""Decoded JSON rows: objects keyed by column name, or arrays beside a list of names."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from softmargin.errors import InvalidInputError
from softmargin.tables.cells import count_of, quote, quote_some


def check_objects(rows: Sequence[Any], first_row: int = 0) -> None:
    for number, row in enumerate(rows, first_row):
        if not isinstance(row, dict):
            raise InvalidInputError(
                f"Row {number} is {quote(row)}, not an object. Send all rows as objects, or all as arrays."
            )


def check_arrays(rows: Sequence[Any], names: Sequence[str], first_row: int = 0) -> None:
    if {list, tuple}.issuperset(map(type, rows)) and {len(set(names)), *map(len, rows)} == {len(names)}:
        return  # the usual case, with no loop in Python
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InvalidInputError(f"`columns` names {quote_some(repeated)} more than once.")
    for number, row in enumerate(rows, first_row):
        if not isinstance(row, list | tuple):
            raise InvalidInputError(
                f"Row {number} is {quote(row)}, not an array. Send all rows as objects, or all as arrays."
            )
        if len(row) != len(names):
            raise InvalidInputError(
                f"Row {number} has {count_of(len(row), 'value')}, but needs one for each of "
                f"{count_of(len(names), 'column')}: {quote_some(names)}."
            )
