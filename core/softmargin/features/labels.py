"""The target column as classes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from softmargin.arrays import Ints, Label
from softmargin.errors import InvalidInputError
from softmargin.features.classes import find_classes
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
from softmargin.tables.names import require_names
from softmargin.tables.table import Table

_WHOLE = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,17}))(?:[.,]0{1,2}|\.0{4,})?")
_FEW_CLASSES = 20
_RARE_ROWS = 10
_UNLABELLED = -1


class Labels(NamedTuple):
    classes: list[Label]
    indices: Ints  # for each row of the table, its place in `classes`, or -1 if it has no label

    def first_rows(self) -> Ints:
        """For each class, the first row that has it."""
        return np.unique(self.indices, return_index=True)[1][-len(self.classes) :]


def read_labels(table: Table, target: str, limits: Limits) -> tuple[Labels, list[str]]:
    if target in table.mixed:
        raise InvalidInputError(
            f"The target {quote(target)} holds {table.mixed[target]}. "
            "Labels must be all text, all numbers or all booleans."
        )
    # A wrong target can have millions of values. Spellings may yet merge, hence the slack.
    if (count := table.cells(target).n_unique()) > 10 * limits.classes:
        raise _too_many(table, target, count, limits)
    values, positions = table.distinct(target)
    labels = _as_labels(values, table.typed)
    classes = sorted({label for label in labels if label is not None})
    places = {label: place for place, label in enumerate(classes)}
    indices = np.array([places.get(label, _UNLABELLED) for label in labels], np.int32)[positions]
    _check_classes(table, target, classes, int(np.count_nonzero(indices >= 0)), limits)
    return Labels(classes, indices), _unlabelled(table, target, indices) + _case_twins(classes)


def encode_labels(table: Table, target: str, classes: Sequence[Label]) -> tuple[Ints, Ints, list[str]]:
    """The labelled rows of a table, and their places among a model's classes."""
    [target] = require_names([target], table.names, "`target`")
    values, positions = table.distinct(target)
    places = []
    for position, (value, place) in enumerate(zip(values, find_classes(values, classes), strict=True)):
        if place is None and not is_missing(value_key(value)):
            raise InvalidInputError(
                f"Column {quote(target)} holds {quote(value)} in row {np.argmax(positions == position)}, "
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


def _as_labels(values: list[Any], typed: bool) -> list[Any]:
    """Labels keep their type where the format has types. Elsewhere they are all integers or all text."""
    if typed:
        tidied = (clean_text(value) or None if isinstance(value, str) else value for value in values)
        return [None if isinstance(value, float) and not np.isfinite(value) else value for value in tidied]
    if any(isinstance(value, bool) for value in values):
        return values
    texts = [clean_text(cell_text(value)) for value in values]
    wholes = [_WHOLE.fullmatch(text) for text in texts]
    if all(whole or is_missing(text) for whole, text in zip(wholes, texts, strict=True)):
        return [int(whole[1]) if whole else None for whole in wholes]
    return [None if is_missing(text) else text for text in texts]


def _check_classes(table: Table, target: str, classes: list[Label], rows: int, limits: Limits) -> None:
    if not classes:
        raise InvalidInputError(f"No row has a label in the target {quote(target)}.")
    if len(classes) == 1:
        raise InvalidInputError(
            f"The target {quote(target)} has only one class, {quote(classes[0])}. Training needs two."
        )
    hardly_repeats = len(classes) > rows / 2
    is_measured = table.has_fractions(target) and (
        len(classes) > _FEW_CLASSES or (hardly_repeats and rows > 5)
    )
    if len(classes) > limits.classes or is_measured or (hardly_repeats and len(classes) > _FEW_CLASSES):
        raise _too_many(table, target, len(classes), limits)


def _too_many(table: Table, target: str, count: int, limits: Limits) -> InvalidInputError:
    row = table.cells(target).is_not_null().arg_max() or 0
    found = (
        f"The target {quote(target)} has {count:,} distinct values in {count_of(table.rows, 'row')}, "
        f"such as {quote(table.values(target, [row])[0])} in row {row}"
    )
    limit = f" The limit is {limits.classes:,} classes." if count > limits.classes else ""
    if table.column(target).type == "number":
        return InvalidInputError(
            f"{found}, so it looks continuous.{limit} Group it into classes, or choose another target."
        )
    return InvalidInputError(
        f"{found}, which is too many to learn.{limit} Merge some, or choose another target."
    )


def _unlabelled(table: Table, target: str, indices: Ints) -> list[str]:
    rows = np.flatnonzero(indices < 0)
    if not len(rows):
        return []
    spellings = table.cells(target, rows).drop_nulls().unique(maintain_order=True).to_list()
    spelled = f" {quote_some(spellings)} counts as missing." if spellings else ""
    return [
        f"Left out {count_of(len(rows), 'row')} with no label in {quote(target)}, "
        f"beginning with row {rows[0]}.{spelled}"
    ]


def _case_twins(classes: Sequence[Label]) -> list[str]:
    twins = near_twins([label for label in classes if isinstance(label, str)])
    if not twins:
        return []
    return [f"The labels {quote_some(twins, 10)} differ only in letter case or typography, and stay apart."]
