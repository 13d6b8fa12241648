"""Numbers as people write them: 1,234.5, 1.234,5, 1 234, $12, 15%, (3) and −3."""

import re
from collections.abc import Iterable
from typing import Literal

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_WITH_POINT = re.compile(
    r"(?=\.?\d)(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?" + _EXPONENT
)
_WITH_COMMA = re.compile(r"(?=,?\d)(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d*)?" + _EXPONENT)
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_TYPOGRAPHY = str.maketrans("−–－＋．，’", "---+.,'")
CURRENCIES = "$€£¥₹"
_SYMBOLS = CURRENCIES + "% "


def parse_number(text: str, thousands: str | None) -> float | None:
    """The value of tidied text, or None. `thousands` has the marks that make 1,234 or 1.234 whole."""
    sign, digits = _split_sign(text)
    if _TWO_WAYS.fullmatch(digits):
        return sign * float(digits[:-4] + ("" if digits[-4] in (thousands or "") else ".") + digits[-3:])
    if _WITH_POINT.fullmatch(digits):
        return sign * float(re.sub("[,' ]", "", digits))
    if _WITH_COMMA.fullmatch(digits):
        return sign * float(re.sub("[.' ]", "", digits).replace(",", "."))
    return sign * float("inf") if digits.lower() in ("inf", "infinity") else None


def is_numeral(text: str) -> bool:
    return re.fullmatch(r"[+-]?[0-9]{1,30}([.,][0-9]{1,30})?", text) is not None


def reads_two_ways(text: str) -> bool:
    return _TWO_WAYS.fullmatch(_split_sign(text)[1]) is not None


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that the numbers among these texts show to be decimal, unless none do or they disagree."""
    marks = decimal_marks(texts)
    return marks.pop() if len(marks) == 1 else None


def decimal_marks(texts: Iterable[str]) -> set[str]:
    marks = set()
    for text in texts:
        if "." in text or "," in text:
            digits = _split_sign(text)[1]
            with_point, with_comma = _WITH_POINT.fullmatch(digits), _WITH_COMMA.fullmatch(digits)
            if bool(with_point) != bool(with_comma):
                marks.add("." if with_point else ",")
    return marks


def thousands_mark(decimal: str | None, texts: Iterable[str]) -> Literal[",", ".", ""] | None:
    """Beside decimal commas, a point groups thousands only in a column that uses points."""
    if decimal == ",":
        return "." if any("." in text for text in texts) else ""
    return "," if decimal else None


def _split_sign(text: str) -> tuple[int, str]:
    text = (text if text.isascii() else text.translate(_TYPOGRAPHY)).strip(_SYMBOLS)
    if text.startswith("(") and text.endswith(")"):
        return -1, text[1:-1].strip(_SYMBOLS)
    if text.startswith(("-", "+")):
        return -1 if text[0] == "-" else 1, text[1:].strip(_SYMBOLS)
    return (-1, text[:-1]) if text.endswith("-") else (1, text)
