"""Dates as people write them, read as seconds since 1970. A time without a zone is taken as UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_TIME = (
    r"(?:,?[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[AP]M)? ?(?:UTC|GMT)?(?P<zone>Z|[+-]\d\d(?::?\d\d)?)?)?"
)
_TIME_OF_DAY = re.compile(
    r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([AP]M)?", re.IGNORECASE | re.ASCII
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_SERIAL = re.compile(r"[1-7][0-9]{4}(\.[0-9]+)?")  # 1927 to 2119
_SERIAL_OF_1970 = 25_569
_YEAR = r"(?P<year>\d{4}|\d\d)"
_EITHER_ORDER, *_FIXED_ORDERS = (
    re.compile(_WEEKDAY + pattern + _TIME, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<day>\d\d?)[/-](?P<month>\d\d?)(?:/|-(?=\d{4}))" + _YEAR,
        r"(?P<year>\d{4})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?)",
        r"(?=\d\d\.\d\d\.|.*\.\d{4})(?P<day>\d\d?)\.(?P<month>\d\d?)\." + _YEAR,  # 1.2.10 is a version
        r"(?P<day>\d\d?)[ -]?(?P<month>[a-z]{3,9})\.?[ -]?" + _YEAR,
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)(?P<day>)",
    )
)


def parse_date(text: str, day_first: bool | None) -> float | None:
    """None if the text is no date, or if it can be read both ways and `day_first` is None."""
    if match := _EITHER_ORDER.fullmatch(text):
        first, second = int(match["day"]), int(match["month"])
        if max(first, second) > 12 or first == second:
            day_first = first > 12
        if day_first is None:
            return None
        return _seconds(match, first, second) if day_first else _seconds(match, second, first)
    if text[4:5] == text[7:8] == "-" and (seconds := _parse_iso(text)) is not None:
        return seconds
    for pattern in _FIXED_ORDERS:
        if match := pattern.fullmatch(text):
            month = (
                int(match["month"]) if match["month"].isdigit() else _MONTHS.get(match["month"].lower(), 0)
            )
            return _seconds(match, int(match["day"] or 1), month)
    return None


def parse_time_of_day(text: str) -> float | None:
    """Seconds since midnight."""
    if not (match := _TIME_OF_DAY.fullmatch(text)):
        return None
    hour, minute, second, half = match.groups()
    return 3600 * _hour(hour, half) + 60 * int(minute) + float(second or 0)


def parse_serial(text: str) -> float | None:
    """A spreadsheet's count of days, which it writes for a date that has lost its format."""
    return float(round((float(text) - _SERIAL_OF_1970) * 86_400)) if _SERIAL.fullmatch(text) else None


def reads_two_ways(text: str) -> bool:
    return parse_date(text, None) is None and parse_date(text, True) is not None


def shows_day_first(texts: Iterable[str]) -> bool | None:
    """The order that dates such as 31/01/2024 show, unless there are none or they disagree."""
    orders = set()
    for match in filter(None, map(_EITHER_ORDER.fullmatch, texts)):
        first, second = int(match["day"]), int(match["month"])
        if min(first, second) <= 12 < max(first, second) <= 31:
            orders.add(first > 12)
    return orders.pop() if len(orders) == 1 else None


def _parse_iso(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _seconds(match: re.Match[str], day: int, month: int) -> float | None:
    year, hour = int(match["year"]), _hour(match["hour"] or "0", match["half"])
    if len(match["year"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX reads them
    clock = f"{hour:02}:{match['minute'] or '00'}:{match['second'] or '00'}{(match['zone'] or '').upper()}"
    return _parse_iso(f"{year:04}-{month:02}-{day:02}T{clock}")


def _hour(digits: str, half: str | None) -> int:
    return int(digits) % 12 + (12 if half.upper() == "PM" else 0) if half else int(digits)
