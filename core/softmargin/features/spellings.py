"""When two cells name the same category."""

import re
from typing import Any

from softmargin.tables.cells import PLAIN_NUMBER, cell_text, clean_text, loose_text, value_key
from softmargin.tables.notation import Notation, parse_cell
from softmargin.tables.numbers import is_numeral

_SAME_TRUTH = {"true": "1", "false": "0", "1": "true", "0": "false"}


def category_key(cell: Any) -> str:
    """The cell as it was typed. Only true and false lose their letter case, which formats do not keep."""
    text = clean_text(cell_text(cell))
    return text.lower() if text.lower() in ("true", "false") else text


def legacy_key(cell: Any, notation: Notation | None) -> str:
    """The key in a model of format 1, which read a number by its value."""
    key = value_key(cell)
    is_exact_integer = key.isdecimal() and PLAIN_NUMBER.fullmatch(key)
    if notation and not is_exact_integer and (number := parse_cell(cell, "number", notation)) is not None:
        return value_key(number)
    return key


def folded(key: str, numerals: bool) -> str:
    """What the spellings of one category share. Among numerals alone, leading zeros do not count."""
    if numerals and is_numeral(key):
        key = re.sub(r"^0+(?=\d)", "", key.replace(",", "."))
    return value_key(key) if PLAIN_NUMBER.fullmatch(key) else loose_text(key)


def other_spellings(key: str, is_text: bool) -> tuple[list[str], bool]:
    """What a cell that matches no category exactly may stand for, and whether its folded form may.

    The text 2.1 is not 2.10. The number 2.1 may be, since a number has no way to keep the zero.
    """
    spellings = [_SAME_TRUTH[key]] if key in _SAME_TRUTH else []
    if is_text and is_numeral(key) and re.search(r"[.,]0*[1-9]", key):
        return [key.translate(str.maketrans(".,", ",."))], False
    return spellings, True
