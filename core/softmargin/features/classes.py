"""Finds a class by any of its spellings."""

from collections.abc import Sequence
from typing import Any

from softmargin.arrays import Label
from softmargin.errors import InvalidInputError
from softmargin.tables.cells import cell_text, clean_text, quote, quote_some, value_key


def find_classes(values: Sequence[Any], classes: Sequence[Label]) -> list[int | None]:
    """Each value's place in `classes`: by its exact text, or else as 1.0 is 1 and "True" is true."""
    exact = {cell_text(label): place for place, label in enumerate(classes)}
    loose = {value_key(label): place for place, label in enumerate(classes)}
    texts = (clean_text(cell_text(value)) for value in values)
    return [
        exact.get(text, loose.get(value_key(text.replace(",", ".")), loose.get(value_key(text))))
        for text in texts
    ]


def place_of(name: Any, classes: Sequence[Label], field: str) -> int:
    """The place in `classes` of the one that a field of a request names."""
    [place] = find_classes([name], classes)
    if place is None:
        raise InvalidInputError(
            f"{field} names {quote(name)}, but the classes are {quote_some(classes, 10)}."
        )
    return place
