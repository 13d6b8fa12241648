"""Classes as a request names them: by any of their spellings, and in a threshold."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from softmargin.arrays import Ints, Label
from softmargin.errors import InvalidInputError
from softmargin.tables.cells import cell_text, clean_text, quote, quote_some, value_key

Threshold = Mapping[Any, float]  # one class, and the probability from which it is the answer


def find_classes(values: Sequence[Any], classes: Sequence[Label]) -> list[int | None]:
    """Each value's place in `classes`: by its exact text, or else as 1.0 is 1 and "True" is true."""
    exact = {cell_text(label): place for place, label in enumerate(classes)}
    loose = {value_key(label): place for place, label in enumerate(classes)}
    texts = (clean_text(cell_text(value)) for value in values)
    return [
        exact.get(text, loose.get(value_key(text.replace(",", ".")), loose.get(value_key(text))))
        for text in texts
    ]


def places_among(labels: Sequence[Any], classes: Sequence[Label]) -> Ints:
    """As `find_classes`, with -1 for a label that is none of them."""
    return np.array([-1 if place is None else place for place in find_classes(labels, classes)], int)


def place_of(name: Any, classes: Sequence[Label], field: str) -> int:
    """The place in `classes` of the one that a field of a request names."""
    [place] = find_classes([name], classes)
    if place is None:
        raise InvalidInputError(
            f"{field} names {quote(name)}, but the classes are {quote_some(classes, 10)}."
        )
    return place


def check_threshold(threshold: Any) -> Threshold:
    values = list(threshold.values()) if isinstance(threshold, Mapping) else []
    if len(values) != 1 or isinstance(values[0], bool) or not isinstance(values[0], Real):
        raise InvalidInputError('A threshold names one class and its probability, as in {"yes": 0.3}.')
    if not 0 <= float(values[0]) <= 1:
        raise InvalidInputError(f"A threshold is a probability from 0 to 1, and not {values[0]}.")
    return threshold


ThresholdField = Annotated[
    Annotated[dict[str, float], BeforeValidator(check_threshold)] | None,
    Field(description="One class, and the probability from which it is the answer.", examples=[{"Yes": 0.3}]),
]
