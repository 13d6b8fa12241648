"""Turns parsed numbers and dates into columns of the matrix."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.errors import InvalidInputError
from softmargin.features.feature import Date, DatePart, Number
from softmargin.tables.cells import cell_text, clean_text, count_of, quote, value_key
from softmargin.tables.dates import parse_serial, reads_two_ways
from softmargin.tables.notation import Parsed

Seconds = TypeVar("Seconds", float, Floats)

_DAY = 86_400
_TRUTH = {"true": 1.0, "false": 0.0}


def settle_strays(
    feature: Number | Date, parsed: Parsed, cell_at: Callable[[int], Any], warnings: list[str]
) -> Floats:
    """Refuses cells that are no number or date, unless training met such cells too."""
    if not len(parsed.strays):
        return parsed.values
    values, unread, serials = parsed.values.copy(), [], []
    for row in parsed.strays.tolist():
        cell = cell_at(row)
        if isinstance(feature, Number) and (truth := _TRUTH.get(value_key(cell))) is not None:
            values[row] = truth  # as JSON's true and false are
        elif feature.lenient:
            unread.append(row)
        elif isinstance(feature, Date) and (seconds := parse_serial(cell_text(cell))) is not None:
            values[row] = seconds
            serials.append(row)
        else:
            raise _refusal(feature, row, cell)
    if unread:
        warnings.append(
            f"Column {quote(feature.name)} has no {feature.type} in {count_of(len(unread), 'row')}, "
            f"such as {quote(cell_at(unread[0]))} in row {unread[0]}. Those count as missing."
        )
    if serials:
        row = serials[0]
        warnings.append(
            f"Column {quote(feature.name)} has a number for a date in {count_of(len(serials), 'row')}. "
            f"Those are read as a spreadsheet's days: {quote(cell_at(row))} in row {row} is "
            f"{np.datetime64(int(values[row] // _DAY), 'D')}."
        )
    return values


def _refusal(feature: Number | Date, row: int, cell: Any) -> InvalidInputError:
    found = f"Column {quote(feature.name)} holds {quote(cell)} in row {row}"
    if isinstance(feature, Date) and reads_two_ways(clean_text(cell_text(cell))):
        return InvalidInputError(
            f"{found}, where the day or the month may come first. Write it as YYYY-MM-DD, or set `day_first`."
        )
    wanted = "a date such as 2024-01-31" if isinstance(feature, Date) else "a number"
    return InvalidInputError(f"{found}, but the model needs {wanted} there, or null or an empty cell.")


def encode_quantity(feature: Number | Date, values: Floats, warnings: list[str]) -> list[Floats32]:
    if isinstance(feature, Date):
        return [part.astype(np.float32) for part in date_parts(values, feature.parts, feature.offset)]
    with np.errstate(over="ignore"):
        single = (values - feature.offset if feature.offset else values).astype(np.float32)
    is_infinite = np.isinf(single)
    if count := np.count_nonzero(is_infinite):
        single[is_infinite] = np.nan
        warnings.append(infinity_warning(feature.name, int(count)))
    return [single]


def infinity_warning(name: str, count: int) -> str:
    rows = count_of(count, "row")
    return f"Column {quote(name)} is infinite or beyond ±3.4e38 in {rows}. Those count as missing."


def date_parts(seconds: Seconds, parts: Sequence[DatePart], offset: float) -> list[Seconds]:
    """Plain arithmetic, so that one date is quick, an array works too, and NaN stays NaN.

    The calendar is Howard Hinnant's `civil_from_days`, whose years begin on 1 March.
    """
    days = seconds // _DAY
    of_era = (days + 719_468) % 146_097  # the calendar repeats every 400 years
    year = (of_era - of_era // 1460 + of_era // 36_524 - of_era // 146_096) // 365
    of_year = of_era - (365 * year + year // 4 - year // 100)
    from_march = (5 * of_year + 2) // 153
    values = {
        "time": seconds - offset,
        "month": (from_march + 2) % 12 + 1,
        "day": of_year - (153 * from_march + 2) // 5 + 1,
        "weekday": (days + 3) % 7,  # 1970 began on a Thursday
        "hour": (seconds - days * _DAY) / 3600,
    }
    return [values[part] for part in parts]
