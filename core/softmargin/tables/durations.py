"""Times of day and durations as people and programs write them, read as seconds."""

import re

from softmargin.tables.dates import DAY, hour_of

_FLAGS = re.IGNORECASE | re.ASCII
_MINUTES = r":([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"
_TIME_OF_DAY = re.compile(rf"([01]?\d|2[0-3]){_MINUTES} ?([AP]M)?", _FLAGS)
_ZONED = re.compile(r"(.+?) ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)", _FLAGS)
_CLOCK = re.compile(rf"(?:(-?\d{{1,9}}) days?,? ?)?(?:([+-]?)(\d{{1,9}}){_MINUTES})?", _FLAGS)
_AMOUNT = r"(\d{1,12}(?:\.\d+)?)"
_ISO = re.compile(rf"(-?)P(?=.*\d)(?:{_AMOUNT}D)?(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?")


def parse_time_of_day(text: str) -> float | None:
    """Seconds since midnight."""
    if not (match := _TIME_OF_DAY.fullmatch(text)):
        return None
    hour, minute, second, half = match.groups()
    return _seconds(None, hour_of(hour, half), minute, second)


def parse_duration(text: str) -> float | None:
    """127:31:05, 5 days 07:31:05 or P5DT7H31M5S. A time of day with a zone is seconds since midnight UTC."""
    if text and (match := _CLOCK.fullmatch(text)):
        days, sign, *clock = match.groups()
        return _seconds(days) + (-1 if sign == "-" else 1) * _seconds(None, *clock)
    if match := _ISO.fullmatch(text):
        return (-1 if match[1] else 1) * _seconds(*match.groups()[1:])
    if (
        ":" in text
        and (match := _ZONED.fullmatch(text))
        and (local := parse_time_of_day(match[1])) is not None
    ):
        return (local - (-1 if match[2] == "-" else 1) * _seconds(None, match[3], match[4])) % DAY
    return None


def _seconds(*parts: str | int | None) -> float:
    """Of days, hours, minutes and seconds."""
    return sum(float(part or 0) * size for part, size in zip(parts, (DAY, 3600, 60, 1), strict=False))
