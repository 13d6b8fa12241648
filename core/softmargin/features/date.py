"""A column of dates: the time, and the parts of the calendar that vary."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias, TypeVar, get_args

import msgspec
import numpy as np
from msgspec.structs import replace

from softmargin.arrays import Floats, Floats32
from softmargin.features.feature import Feature, Shortcut, rounded
from softmargin.features.strays import settle_strays
from softmargin.tables.cells import cell_text, clean_text, count_of, quote
from softmargin.tables.column_cells import Cells
from softmargin.tables.conventions import date_notation
from softmargin.tables.dates import DAY, parse_date, parse_numeric_date, reads_two_ways
from softmargin.tables.notation import Notation

if TYPE_CHECKING:
    from softmargin.tables.table import TableCells

DatePart: TypeAlias = Literal["time", "month", "day", "weekday", "hour"]
Seconds = TypeVar("Seconds", float, Floats)

_YEAR = 365.2425 * DAY
_ZONES = {
    True: r":\d\d(\.\d+)? ?(UTC|GMT)?[+-](0[1-9]|1\d)",  # other than UTC
    False: r"[ T]\d\d?:\d\d(:[\d.]+)?( ?[AaPp][Mm])?$",
}
_is_iso = re.compile(r"[0-9]{4}-").match


class Date(Feature, frozen=True, tag="date"):
    parts: Annotated[tuple[DatePart, ...], msgspec.Meta(min_length=1, max_length=5)]
    notation: Notation = Notation()
    offset: Annotated[float, msgspec.Meta(ge=-1e15, le=1e15)] = 0.0  # seconds since 1970
    lenient: bool = False  # training met stray words here, so they are missing values and not errors
    zoned: bool | None = None  # whether training's times named a zone, if they were text and agreed

    @classmethod
    def fit(cls, cells: "TableCells", warnings: list[str]) -> Self | str:
        seconds = cells.parse("date", cells.shown).values
        present = seconds[~np.isnan(seconds)]
        if not len(present):
            return "empty"
        first, last, complete = float(present.min()), float(present.max()), len(present) == len(seconds)
        if complete and first == last:
            return "constant"
        zones = {zoned: row for zoned, form in _ZONES.items() if (row := cells.first(form)) is not None}
        if len(zones) == 2:
            warnings.append(
                f"Column {quote(cells.name)} has times with a zone and without, such as "
                f"{cells.cite(zones[False])}. Those without are taken as UTC."
            )
        return cls(
            name=cells.name,
            complete=complete,
            parts=_varying_parts(present),
            notation=_with_century(cells.shown, first, last),
            offset=rounded(float(np.median(present)), last - first),
            lenient=cells.column.strays > 0,
            zoned=next(iter(zones)) if len(zones) == 1 else None,
        )

    @property
    def levels(self) -> tuple[int, ...]:
        return (0,) * len(self.parts)

    def encode(self, cells: Cells, warnings: list[str]) -> list[Floats32]:
        parsed = cells.parse("date", date_notation(cells, self.notation, warnings))
        self.warn_of_gaps(parsed.is_missing(), cells, warnings)
        seconds = settle_strays(self, parsed, cells, self._read_number, warnings)
        if len(numeric := parsed.strays[~np.isnan(seconds[parsed.strays])]):
            row = int(numeric[0])
            warnings.append(
                f"Column {quote(self.name)} has a number for a date in {count_of(len(numeric), 'row')}: "
                f"{cells.cite(row)} is {np.datetime64(int(seconds[row] // DAY), 'D')}."
            )
        if self.zoned is not None and (other := cells.first(_ZONES[not self.zoned])) is not None:
            warnings.append(
                f"Column {quote(self.name)} holds {cells.cite(other)}, but training's times had "
                f"{'a' if self.zoned else 'no'} zone. A time without one is taken as UTC."
            )
        return [part.astype(np.float32) for part in date_parts(seconds, self.parts, self.offset)]

    def shortcut(self) -> Shortcut:
        has_other_zone = re.compile("^$" if self.zoned is None else _ZONES[not self.zoned]).search

        def encode_iso(cell: Any) -> list[float] | float:
            seconds: float | None = math.nan
            if cell is not None:
                text = cell_text(cell)
                seconds = parse_date(text, None) if _is_iso(text) and not has_other_zone(text) else None
            if seconds is None:
                raise KeyError(cell)
            parts = date_parts(seconds, self.parts, self.offset)
            return parts if len(parts) > 1 else parts[0]

        return encode_iso

    def refusal(self, cell: Any) -> str:
        if reads_two_ways(clean_text(cell_text(cell))):
            return "where the day or the month may come first. Write it as YYYY-MM-DD, or set `day_first`"
        return "but the model needs a date such as 2024-01-31 there, or null or an empty cell"

    def _read_number(self, cell: Any) -> float | None:
        return None if self.lenient and self.notation.legacy else parse_numeric_date(cell_text(cell))


def _with_century(notation: Notation, first: float, last: float) -> Notation:
    """Two digits come to mean the year nearest to training's, as long as those keep their meaning."""
    earliest, latest = (1970 + int(seconds // _YEAR) for seconds in (first, last))
    if notation.legacy or latest - earliest > 96 or not 100 <= latest < 9900:
        return notation
    return replace(notation, last_year=(earliest + latest) // 2 + 50)


def _varying_parts(seconds: Floats) -> tuple[DatePart, ...]:
    parts = get_args(DatePart)
    sample = date_parts(np.random.default_rng(0).permutation(seconds)[:10_000], parts, 0)
    return tuple(part for part, values in zip(parts, sample, strict=True) if part == "time" or np.ptp(values))


def date_parts(seconds: Seconds, parts: Sequence[DatePart], offset: float) -> list[Seconds]:
    """Plain arithmetic, so that one date is quick, an array works too, and NaN stays NaN.

    The calendar is Howard Hinnant's `civil_from_days`, whose years begin on 1 March.
    """
    days = seconds // DAY
    of_era = (days + 719_468) % 146_097  # the calendar repeats every 400 years
    year = (of_era - of_era // 1460 + of_era // 36_524 - of_era // 146_096) // 365
    of_year = of_era - (365 * year + year // 4 - year // 100)
    from_march = (5 * of_year + 2) // 153
    values = {
        "time": seconds - offset,
        "month": (from_march + 2) % 12 + 1,
        "day": of_year - (153 * from_march + 2) // 5 + 1,
        "weekday": (days + 3) % 7,  # 1970 began on a Thursday
        "hour": (seconds - days * DAY) / 3600,
    }
    return [values[part] for part in parts]
