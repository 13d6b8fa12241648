"""Tells codes from amounts. A code is written in digits, but it names something and measures nothing."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softmargin.tables.cells import is_missing
from softmargin.tables.names import name_words

_CODE_NAME = re.compile(
    r"\b(id|code|zip|zipcode|postcode|plz|sku|barcode|ean|upc|gtin|isbn|mcc|naics|fips) ?\d*$|^id\b"
    r"|^(customer|cust|client|user|member|patient|product|item|store|shop|account|merchant|movie)id$"
)
_ORDERED_NAME = re.compile(r"\b(date|time|day|week|month|year|period|hour|of)\b")
_TIMESTAMP = re.compile(r"1\d{9}(\d{3})*|(19|20)\d\d[01]\d[0-3]\d+")
_FEW = 20
_WORDS_FOR_TRUTH = ["YES", "NO", "TRUE", "FALSE", "OK", "ON", "OFF"]
_SALES_REGIONS = ["EMEA", "APAC", "LATAM"]  # beside which NA is North America


def names_a_code(name: str) -> bool:
    words = name_words(name)
    return bool(_CODE_NAME.search(words)) and not _ORDERED_NAME.search(words)


def are_whole_codes(name: str, values: NDArray[Any]) -> bool:
    """Whole numbers that repeat, and are named as codes or are as long as barcodes."""
    values = values[np.isfinite(values)]
    distinct = np.unique(values)
    if not 2 < len(distinct) <= len(values) / 2 or (distinct != np.floor(distinct)).any():
        return False
    if names_a_code(name):
        return True
    lowest, highest = f"{distinct[0]:.0f}", f"{distinct[-1]:.0f}"
    if distinct[0] < 2**24 or len(highest) > 30 or all(map(_TIMESTAMP.fullmatch, (lowest, highest))):
        return False
    blurred = len(np.unique((distinct - np.median(distinct)).astype(np.float32))) < 0.9 * len(distinct)
    return blurred or len(lowest) == len(highest) > 10


def are_spelled_as_codes(cells: pl.Series) -> bool:
    """Whether reading the texts as numbers would lose a part of them: 007, the 0 of 2.10, the sign of 2-."""
    if not cells.str.contains(r"^(0\d[\d.]*|\d+\.\d+0|\d\d?-|\d{16,}|\+\d{7,})$").any():
        return False
    tally = cells.filter(cells.str.contains(r"\d")).rename("text").value_counts()
    texts, counts = tally["text"], tally["count"]

    def share(pattern: str) -> float:
        return float(counts.filter(texts.str.contains(pattern)).sum()) / float(counts.sum())

    if share(r"^\d\d?[+-]?$") == 1 and share("-") > 0:
        return len(texts) <= _FEW
    if share(r"^\+?\d+$") > 0.9:
        is_even = texts.str.len_bytes().n_unique() == 1
        has_twins = texts.str.strip_chars_start("0").n_unique() < len(texts)
        padded = share(r"^0\d" if is_even or has_twins else r"^0\d\d")
        is_padded = padded > (0 if is_even and len(texts[0]) > 2 else 0.05)
        return is_padded or share(r"^\+\d{7}|^[2-9]\d{15}|^1\d{16,17}$|^\d{20}") > 0.5
    if len(texts) > float(counts.sum()) / 3:
        return False
    return share(r"^0\d+(\.\d+)?$") > 0.05 or (len(texts) <= 10 * _FEW and are_versions(texts.to_list()))


def are_versions(texts: Collection[str]) -> bool:
    """2.1 beside 2.10, and nothing like 2.05, which only a fraction has."""
    minors = [text.partition(".")[2] for text in texts]
    if any(re.match(r"0\d", minor) for minor in minors):
        return False
    spelled = set(texts)
    return any(minor.strip("0") and text + "0" in spelled for text, minor in zip(texts, minors, strict=True))


def are_quoted_amounts(cells: pl.Series) -> bool:
    """Whether numbers in a column that is typed as text cannot be codes.

    They have a sign, a unit or the like; or a word for a missing value, which makes a reader of CSV give
    up on numbers; or they hardly repeat and, unlike codes, have fractions or differ in length.
    """
    present = cells.drop_nulls()
    others = present.filter(~present.str.contains(r"^\d+(\.\d+)*$")).head(1000)
    if any(is_missing(text) or not text[0].isalpha() for text in others) or len(others) > len(present) / 2:
        return True
    distinct = present.n_unique()
    if present.str.contains(".", literal=True).any():
        return distinct > max(_FEW, len(present) / 5)
    return distinct > max(_FEW, len(present) / 2) and present.str.len_bytes().n_unique() > 1


def find_literals(spelled: list[str], texts: pl.Series, has_gaps: bool) -> tuple[str, ...]:
    """Those of a column's distinct `texts` that are `spelled` like a missing value, but are not one.

    NA is a value beside EU and US, and Nan beside Bob. So is the only such word of a column that also
    has empty cells, since its writer told the two apart.
    """
    if has_gaps and len(spelled) == 1 and spelled[0].lower() in ("na", "n/a", "null"):
        return tuple(spelled)
    return tuple(text for text in spelled if looks_like_others(text, texts))


def looks_like_others(text: str, texts: pl.Series) -> bool:
    """Whether a spelling of "missing" has the form of the column's other distinct `texts`."""
    others = texts.filter((texts != text) & ~texts.str.to_uppercase().is_in(_WORDS_FOR_TRUTH))
    if text in ("Na", "Nan", "Nat", "Null"):  # no program writes these
        return others.str.contains(r"^\p{Lu}\p{Ll}*$").any()
    if text not in ("NA", "na", "NAN", "NAT"):
        return False
    short = others.filter(others.str.contains("^[A-Z]{2,5}$" if text.isupper() else "^[a-z]{2,3}$"))
    has_kin = (short.str.len_bytes() == len(text)).any() or short.is_in(_SALES_REGIONS).any()
    return len(short) > 0.8 * len(others) and has_kin
