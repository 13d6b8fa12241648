"""Turns categories into their codes."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from softmargin.features.feature import Category
from softmargin.tables.cells import (
    PLAIN_NUMBER,
    is_missing,
    loose_text,
    near_twins,
    quote,
    quote_some,
    value_key,
)
from softmargin.tables.notation import Notation, parse_cell

_SAME_TRUTH = {"true": "1", "false": "0", "1": "true", "0": "false"}


def category_key(value: Any, notation: Notation | None) -> str | None:
    """The category that a cell names, or None if it is missing. With a notation, numbers are parsed."""
    key = value_key(value)
    is_exact_integer = key.isdecimal() and PLAIN_NUMBER.fullmatch(key)
    if notation and not is_exact_integer and (number := parse_cell(value, "number", notation)) is not None:
        key = value_key(number)
    return None if is_missing(key) else key


class Codebook:
    def __init__(self, feature: Category) -> None:
        self._name = feature.name
        self._codes = {category: float(code) for code, category in enumerate(feature.categories)}
        self.known = self._known_cells(feature.notation)

    def encode(self, values: Sequence[Any], notation: Notation | None, warnings: list[str]) -> list[float]:
        """The code of each value: NaN if it is missing, and NaN with a warning if it is new."""
        codes = []
        unseen: dict[str, None] = {}
        for value in values:
            code = self.known.get(value) if isinstance(value, str) and notation is None else None
            if code is None and (code := self._find(value, notation)) is None:
                unseen[value_key(value)] = None
            codes.append(math.nan if code is None else code)
        if unseen:
            warnings.append(
                f"Column {quote(self._name)} has categories that training never saw: "
                f"{quote_some(list(unseen))}. They count as missing."
            )
        return codes

    def _find(self, value: Any, notation: Notation | None) -> float | None:
        if (key := category_key(value, notation)) is None:
            return math.nan
        if key in self._codes:
            return self._codes[key]
        if key in _SAME_TRUTH:
            return self._codes.get(_SAME_TRUTH[key])
        return self._loose_codes.get(loose_text(key))

    @cached_property
    def _loose_codes(self) -> dict[str, float]:
        """`MALE` is `Male`, unless training told such spellings apart."""
        twins = set(near_twins(list(self._codes)))
        return {loose_text(key): code for key, code in self._codes.items() if key not in twins}

    def _known_cells(self, notation: Notation | None) -> dict[Any, float]:
        """The codes of the cells that JSON rows usually hold, for a lookup with no tidying."""
        known: dict[Any, float] = {None: math.nan}
        for key, code in self._codes.items():
            if notation is None or "." not in key:
                known[key] = code
            if PLAIN_NUMBER.fullmatch(key) and value_key(float(key)) == key and abs(float(key)) < 2**53:
                known[float(key)] = code
        for truth in (False, True):  # to a dict these are the same keys as 0 and 1
            known.pop(truth, None)
            found = self._find(truth, notation)
            if found is not None and found == self._find(int(truth), notation):
                known[truth] = found
        return known
