"""How a column writes its numbers or dates, and reading cells by that."""

import math
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from softmargin.arrays import Floats, Ints
from softmargin.tables.cells import cell_text, clean_text, is_missing_quantity
from softmargin.tables.dates import DAY, POSIX_LAST_YEAR, parse_date, parse_numeric_date, parse_rarer_date
from softmargin.tables.durations import parse_duration, parse_time_of_day
from softmargin.tables.numbers import parse_number

Quantity: TypeAlias = Literal["number", "date"]

NO_ROWS: Ints = np.empty(0, np.int64)


class Notation(msgspec.Struct, frozen=True, omit_defaults=True):
    """It decides the cells that can be read in two ways. None is "not known"."""

    thousands: Literal[",", ".", ".,", ""] | None = None  # the marks that make 1,234 or 1.234 a whole number
    decimal: Literal[".", ","] | None = None  # known where the other mark was seen to group thousands
    unit: str = ""
    currency: str = ""
    percent_points: bool = False  # 15% is 15, and not 0.15
    day_first: bool | None = None
    year_first: bool = False  # of dates such as 18-12-09
    last_year: Annotated[int, msgspec.Meta(ge=100, le=9999)] = POSIX_LAST_YEAR  # that two digits can mean
    numeric_dates: bool = False  # dates are also written as 45322 or 20240131
    legacy: bool = False  # from a model or table of format 1, which knows fewer spellings

    def updated(self, shown: "Notation") -> "Notation":
        """This notation, with the marks and the order that a table shows. Pounds do not become kilograms."""
        return replace(
            self,
            thousands=self.thousands if shown.thousands is None else shown.thousands,
            day_first=self.day_first if shown.day_first is None else shown.day_first,
        )

    @property
    def unit_seconds(self) -> int:
        """Durations are counted in seconds, except in a column of `3 days`."""
        return DAY if self.unit == "days" else 1


class Parsed(NamedTuple):
    values: Floats  # NaN where a cell is missing or stray
    strays: Ints  # the rows that hold something else than a number, or a date

    def is_missing(self) -> NDArray[np.bool_]:
        is_missing = np.isnan(self.values)
        is_missing[self.strays] = False
        return is_missing


def parse_cell(value: Any, quantity: Quantity, notation: Notation) -> float | None:
    """NaN if the cell is missing, and None if it is stray."""
    if quantity == "number" and isinstance(value, float | bool):
        return float(value)
    if quantity == "number" and isinstance(value, timedelta):
        return value.total_seconds() / notation.unit_seconds
    text = clean_text(cell_text(value))
    if is_missing_quantity(text):
        return math.nan
    return _read_date(text, notation) if quantity == "date" else _read_number(text, notation)


def parse_cells(values: Sequence[Any], quantity: Quantity, notation: Notation) -> Parsed:
    parsed = [parse_cell(value, quantity, notation) for value in values]
    strays = [row for row, value in enumerate(parsed) if value is None]
    return Parsed(np.array(parsed, np.float64), np.array(strays, np.int64))


def _read_date(text: str, notation: Notation) -> float | None:
    seconds = parse_date(text, notation.day_first, notation.last_year)
    if seconds is None and not notation.legacy:
        seconds = parse_rarer_date(text, notation.day_first, notation.last_year, notation.year_first)
    return parse_numeric_date(text) if seconds is None and notation.numeric_dates else seconds


def _read_number(text: str, notation: Notation) -> float | None:
    if ":" in text:
        number = parse_time_of_day(text)
    else:
        number = parse_number(text.removesuffix(notation.unit), notation.thousands)
    if notation.legacy:
        return number
    if number is None:
        seconds = parse_duration(text)
        return None if seconds is None else seconds / notation.unit_seconds
    return number / 100 if "%" in text and not notation.percent_points else number
