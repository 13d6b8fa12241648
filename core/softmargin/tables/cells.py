"""The text of one cell: how it is tidied, when it is missing, and when two cells are the same value."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import msgspec

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_MISSING = {"", "?", "na", "n/a", "<na>", "nan", "nat", "null", "\\n", *_SPREADSHEET_ERRORS}

# Among numbers or dates these mean "no value" too. Among words they can be values.
_NO_QUANTITY = {"none", "-", "--", "–", "—", ".", "n.a.", "missing", "-nan"}

_NESTED = (list, tuple, set, dict)
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")

# No leading zeros and no exponent: 007 and 1E5 may be codes.
PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?")


def clean_text(text: str) -> str:
    """One Unicode normal form, single spaces, and no NUL, which Postgres cannot store."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def is_missing_quantity(text: str) -> bool:
    return is_missing(text) or text.lower() in _NO_QUANTITY


def cell_text(value: Any) -> str:
    """A cell of any type as a text file would hold it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(value)
    if isinstance(value, timedelta):
        return cell_text(value.total_seconds())
    return msgspec.json.encode(value, enc_hook=str).decode() if isinstance(value, _NESTED) else str(value)


def value_key(value: Any) -> str:
    """The one spelling that 1, 1.0 and "1.0" share, as do true and "True". "007" is not 7."""
    text = clean_text(cell_text(value))
    if PLAIN_NUMBER.fullmatch(text):
        digits = text.rstrip("0").rstrip(".") if "." in text else text
        return digits.lstrip("+") if float(digits) else "0"
    return text.lower() if text.lower() in ("true", "false") else text


def loose_text(text: str) -> str:
    """What is left of a text without its letter case and a word processor's typography."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)


def near_twins(texts: Sequence[str]) -> list[str]:
    """The texts that another one differs from only in letter case or typography."""
    loose = list(map(loose_text, texts))
    counts = Counter(loose)
    return [
        text for key, text in sorted(pair for pair in zip(loose, texts, strict=True) if counts[pair[0]] > 1)
    ]


def quote(value: Any) -> str:
    """A name or value for a message, cut short if it is long."""
    if value is None:
        return "null"
    text = cell_text(value).replace("\0", "")
    return f"'{text}'" if len(text) <= 60 else f"'{text[:60]}…'"


def quote_some(values: Sequence[Any], most: int = 5) -> str:
    listed = ", ".join(map(quote, values[:most]))
    return listed if len(values) <= most else f"{listed} and {len(values) - most:,} more"


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
