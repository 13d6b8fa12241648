"""How a column writes its numbers or dates, and reading cells by that."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.tables.cells import cell_text, clean_text, is_missing_quantity
from softmargin.tables.dates import parse_date, parse_time_of_day, shows_day_first
from softmargin.tables.numbers import decimal_mark, parse_number, thousands_mark

Quantity: TypeAlias = Literal["number", "date"]

NO_ROWS: Ints = np.empty(0, np.int64)


class Notation(msgspec.Struct, frozen=True, omit_defaults=True):
    """It decides only the cells that can be read in two ways. None is "not known"."""

    thousands: Literal[",", ".", ""] | None = None
    day_first: bool | None = None
    unit: str = ""

    def updated(self, shown: "Notation") -> "Notation":
        """This notation, except where other rows show theirs. The unit stays: pounds are not kilograms."""
        return Notation(
            self.thousands if shown.thousands is None else shown.thousands,
            self.day_first if shown.day_first is None else shown.day_first,
            self.unit,
        )


class Parsed(NamedTuple):
    values: Floats  # NaN where a cell is missing or stray
    strays: Ints  # the rows that hold something else than a number, or a date


def shown_notation(
    values: Sequence[Any], quantity: Quantity, decimal: str | None, day_first: bool | None
) -> Notation:
    """What these cells show of their notation, or else what `decimal` and `day_first` say."""
    texts = [clean_text(value) for value in values if isinstance(value, str)]
    if quantity == "date":
        shown = shows_day_first(texts)
        return Notation(day_first=day_first if shown is None else shown)
    return Notation(thousands=thousands_mark(decimal_mark(texts) or decimal, texts))


def parse_cell(value: Any, quantity: Quantity, notation: Notation) -> float | None:
    """NaN if the cell is missing, and None if it is stray."""
    if quantity == "number" and isinstance(value, float | bool):
        return float(value)
    text = clean_text(cell_text(value))
    if is_missing_quantity(text):
        return math.nan
    if quantity == "date":
        return parse_date(text, notation.day_first)
    if ":" in text:
        return parse_time_of_day(text)
    return parse_number(text.removesuffix(notation.unit), notation.thousands)


def parse_cells(values: Sequence[Any], quantity: Quantity, notation: Notation) -> Parsed:
    parsed = [parse_cell(value, quantity, notation) for value in values]
    strays = [row for row, value in enumerate(parsed) if value is None]
    return Parsed(np.array(parsed, np.float64), np.array(strays, np.int64))
