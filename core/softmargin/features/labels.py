"""The target column as classes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from softmargin.arrays import Ints, Label
from softmargin.errors import InvalidInputError
from softmargin.features.classes import find_classes
from softmargin.features.targets import check_classes, too_many_classes
from softmargin.limits import Limits
from softmargin.tables.cells import (
    cell_text,
    clean_text,
    count_of,
    is_missing,
    near_twins,
    quote,
    quote_some,
    value_key,
)
from softmargin.tables.codes import looks_like_others
from softmargin.tables.names import require_names
from softmargin.tables.series import series_of
from softmargin.tables.table import Table

_WHOLE = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,17}))(?:[.,]0{1,2}|\.0{4,})?")
_RARE_ROWS = 10
_UNLABELLED = -1


class Labels(NamedTuple):
    classes: list[Label]
    indices: Ints  # for each row of the table, its place in `classes`, or -1 if it has no label

    def first_rows(self) -> Ints:
        """For each class, the first row that has it."""
        return np.unique(self.indices, return_index=True)[1][-len(self.classes) :]


def read_labels(table: Table, target: str, limits: Limits, declared: bool = True) -> tuple[Labels, list[str]]:
    """`declared` says that these are classes whatever they look like: by `categorical`, or a training."""
    if target in table.mixed:
        raise InvalidInputError(
            f"The target {quote(target)} holds {table.mixed[target]}. "
            "Labels must be all text, all numbers or all booleans, one in each row."
        )
    # A wrong target can have millions of values. Spellings may yet merge, hence the slack.
    if (count := table.cells(target).n_unique()) > 10 * limits.classes:
        raise too_many_classes(table, target, count, limits)
    values, positions = table.distinct(target)
    literals = [text for text in table.column(target).literals if looks_like_others(text, series_of(values))]
    labels = _as_labels(values, table.typed, literals)
    classes = sorted({label for label in labels if label is not None})
    places = {label: place for place, label in enumerate(classes)}
    indices = np.array([places.get(label, _UNLABELLED) for label in labels], np.int32)[positions]
    check_classes(table, target, classes, np.bincount(indices[indices >= 0]), limits, declared)
    return Labels(classes, indices), _unlabelled(table, target, indices) + _case_twins(classes)


def encode_labels(table: Table, target: str, classes: Sequence[Label]) -> tuple[Ints, Ints, list[str]]:
    """The labelled rows of a table, and their places among a model's classes."""
    [target] = require_names([target], table.names, "`target`")
    values, positions = table.distinct(target)
    places = []
    for position, (value, place) in enumerate(zip(values, find_classes(values, classes), strict=True)):
        if place is None and not is_missing(value_key(value)):
            row = int(np.argmax(positions == position))
            raise InvalidInputError(
                f"Column {quote(target)} holds {quote(value)} in {table.place(row)}, "
                f"which is none of the model's classes: {quote_some(classes, 10)}."
            )
        places.append(_UNLABELLED if place is None else place)
    indices = np.array(places, np.int32)[positions]
    rows = np.flatnonzero(indices >= 0)
    if not len(rows):
        raise InvalidInputError(f"No row has a label in column {quote(target)}.")
    return rows, indices[rows], _unlabelled(table, target, indices)


def rare_class_warnings(classes: Sequence[Label], labels: Ints) -> list[str]:
    counts = np.bincount(labels, minlength=len(classes))
    rare = [
        label
        for label, count in zip(classes, counts, strict=True)
        if count < max(_RARE_ROWS, len(labels) / 1000)
    ]
    if not rare:
        return []
    return [
        f"Very rare classes: {quote_some(rare)}, the rarest with {count_of(int(counts.min()), 'row')}. "
        "Their predictions and validation figures are uncertain."
    ]


def _as_labels(values: Sequence[Any], typed: bool, literals: list[str]) -> list[Any]:
    """Labels keep their type where the format has types. Elsewhere they are all integers or all text."""
    if typed:
        tidied = (clean_text(value) or None if isinstance(value, str) else value for value in values)
        return [None if isinstance(value, float) and not np.isfinite(value) else value for value in tidied]
    if any(isinstance(value, bool) for value in values):
        return list(values)
    texts = [clean_text(cell_text(value)) for value in values]
    wholes = [_WHOLE.fullmatch(text) for text in texts]
    if all(whole or is_missing(text) for whole, text in zip(wholes, texts, strict=True)):
        return [int(whole[1]) if whole else None for whole in wholes]
    return [None if is_missing(text) and text not in literals else text for text in texts]


def _unlabelled(table: Table, target: str, indices: Ints) -> list[str]:
    rows = np.flatnonzero(indices < 0)
    if not len(rows):
        return []
    spellings = table.cells(target, rows).drop_nulls().unique(maintain_order=True).to_list()
    spelled = f" {quote_some(spellings)} counts as missing." if spellings else ""
    return [
        f"Left out {count_of(len(rows), 'row')} with no label in {quote(target)}, "
        f"beginning with {table.place(rows[0])}.{spelled}"
    ]


def _case_twins(classes: Sequence[Label]) -> list[str]:
    twins = near_twins([label for label in classes if isinstance(label, str)])
    if not twins:
        return []
    return [f"The labels {quote_some(twins, 10)} differ only in letter case or typography, and stay apart."]
