"""Dates as people write them, read as seconds since 1970. A time without a zone is taken as UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

DAY = 86_400
POSIX_LAST_YEAR = 2068
SERIAL_OF_1970 = 25_569  # in a spreadsheet's count of days
USUAL_SERIALS = 10_000, 60_000  # 1927 to 2064

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
} | {f"q{quarter}": 3 * quarter - 2 for quarter in (1, 2, 3, 4)}
_TIME = (
    r"(?:,?[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AP]M)? ?(?:UTC|GMT)?(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_NTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"


def _compile(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(_WEEKDAY + pattern + _TIME, re.IGNORECASE | re.ASCII) for pattern in patterns]


_EITHER_ORDER, *_FIXED_ORDERS = _compile(
    r"(?P<day>\d\d?)[/-](?P<month>\d\d?)(?:/|-(?=\d{4}))" + _YEAR,
    r"(?P<year>\d{4})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)",
    r"(?=\d\d\.\d\d\.|.*\.\d{4})(?P<day>\d\d?)\.(?P<month>\d\d?)\." + _YEAR,  # 1.2.10 is a version
    rf"(?P<day>\d\d?)[ -]?{_MONTH}[ -]?{_YEAR}",
    _MONTH + r" (?P<day>\d\d?),? (?P<year>\d{4})",
    _FULL_YEAR + r"-(?P<month>\d\d)(?P<day>)",
)
_DASHED, _YEAR_FIRST, *_RARER = _compile(
    r"(?P<day>\d\d)-(?P<month>\d\d)-(?P<year>\d\d)",
    r"(?P<year>\d\d)-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"{_NTH}(?: of)?[ /-]{_MONTH},?[ /-]{_YEAR}",
    rf"{_MONTH}[ /-]{_NTH},?[ /-]{_YEAR}",
    rf"{_FULL_YEAR}[ /-]{_MONTH}(?:[ /-](?=\d))?(?P<day>\d?\d?)",
    rf"{_MONTH}(?:-|,?[ /]?(?=\d{{4}})){_YEAR}(?P<day>)",
    rf"(?P<month>\d\d?)[/-]{_FULL_YEAR}(?P<day>)",
    rf"{_FULL_YEAR}[ /-]?(?P<month>(?<=/)\d\d|q\d)(?P<day>)",
    rf"(?P<month>q\d)[ /-]{_FULL_YEAR}(?P<day>)",
)
_SERIAL = re.compile(r"[1-7][0-9]{4}(\.[0-9]+)?")  # 1927 to 2119


def parse_date(text: str, day_first: bool | None, last_year: int = POSIX_LAST_YEAR) -> float | None:
    """None if the text is no date, or if it can be read both ways and `day_first` is None."""
    if match := _EITHER_ORDER.fullmatch(text):
        return _in_either_order(match, day_first, last_year)
    if text[4:5] == text[7:8] == "-" and (seconds := _parse_iso(text)) is not None:
        return seconds
    return _in_fixed_order(_FIXED_ORDERS, text, last_year)


def parse_rarer_date(text: str, day_first: bool | None, last_year: int, year_first: bool) -> float | None:
    """09-12-18, 3rd March 2024, and months and quarters, such as Dec-2019, as their first day."""
    if match := _DASHED.fullmatch(text):
        if year_first:
            return _in_fixed_order([_YEAR_FIRST], text, last_year)
        return _in_either_order(match, day_first, last_year)
    return _in_fixed_order(_RARER, text, last_year)


def parse_numeric_date(text: str) -> float | None:
    """A spreadsheet's count of days, 20240131, or the milliseconds since 1970 that pandas writes to JSON."""
    if _SERIAL.fullmatch(text):
        return float(round((float(text) - SERIAL_OF_1970) * DAY))
    if re.fullmatch(r"(19|20)[0-9]{6}", text):
        return _parse_iso(text)
    return int(text) / 1000 if re.fullmatch(r"-?[1-9][0-9]{11}|[1-3][0-9]{12}", text) else None


def reads_two_ways(text: str) -> bool:
    fields = _day_and_month(text)
    return fields is not None and fields[0] != fields[1] and 1 <= min(fields) <= max(fields) <= 12


def shows_day_first(texts: Iterable[str]) -> bool | None:
    """The order that dates such as 31/01/2024 show, unless there are none or they disagree."""
    pairs = filter(None, map(_day_and_month, texts))
    orders = {pair[0] > 12 for pair in pairs if min(pair) <= 12 < max(pair) <= 31}
    return orders.pop() if len(orders) == 1 else None


def shows_year_first(texts: Iterable[str]) -> bool:
    """Whether, of dates such as 18-12-09, the last field looks more like a day than the first does."""
    matches = list(filter(None, map(_DASHED.fullmatch, texts)))
    firsts, months, lasts = ({int(match[part]) for match in matches} for part in ("day", "month", "year"))
    if not matches or max(months) > 12 or not 1 <= min(lasts) <= max(lasts) <= 31:
        return False
    return max(firsts) > 31 or (max(lasts) >= 28 and len(lasts) > 2 * len(firsts) > 0 and min(firsts) > 1)


def short_year(text: str, year_first: bool) -> int | None:
    """The year of a date that gives only its last two digits."""
    patterns = [_YEAR_FIRST if year_first else _DASHED, _EITHER_ORDER, *_FIXED_ORDERS, *_RARER]
    match = next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)
    return int(match["year"]) if match and len(match["year"]) == 2 else None


def hour_of(digits: str, half: str | None) -> int:
    return int(digits) % 12 + (12 if half.upper() == "PM" else 0) if half else int(digits)


def _day_and_month(text: str) -> tuple[int, int] | None:
    match = _EITHER_ORDER.fullmatch(text) or _DASHED.fullmatch(text)
    return (int(match["day"]), int(match["month"])) if match else None


def _in_either_order(match: re.Match[str], day_first: bool | None, last_year: int) -> float | None:
    first, second = int(match["day"]), int(match["month"])
    if max(first, second) > 12 or first == second:
        day_first = first > 12
    if day_first is None:
        return None
    return (
        _seconds(match, first, second, last_year) if day_first else _seconds(match, second, first, last_year)
    )


def _in_fixed_order(patterns: list[re.Pattern[str]], text: str, last_year: int) -> float | None:
    for pattern in patterns:
        if match := pattern.fullmatch(text):
            month = (
                int(match["month"]) if match["month"].isdigit() else _MONTHS.get(match["month"].lower(), 0)
            )
            return _seconds(match, int(match["day"] or 1), month, last_year)
    return None


def _parse_iso(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _seconds(match: re.Match[str], day: int, month: int, last_year: int) -> float | None:
    year, hour = int(match["year"]), hour_of(match["hour"] or "0", match["half"])
    if len(match["year"]) == 2:
        year = last_year - (last_year - year) % 100
    clock = f"{hour:02}:{match['minute'] or '00'}:{match['second'] or '00'}{(match['zone'] or '').upper()}"
    return _parse_iso(f"{year:04}-{month:02}-{day:02}T{clock}")
