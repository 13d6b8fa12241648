"""Row weights and class weights."""

import numpy as np

from softmargin.arrays import Floats, Ints, Label
from softmargin.errors import InvalidInputError
from softmargin.features.classes import place_of
from softmargin.features.labels import Labels
from softmargin.features.roles import MAX_WEIGHT
from softmargin.tables.cells import quote, quote_some
from softmargin.tables.table import Table


def read_weights(table: Table, name: str, labels: Labels) -> Floats:
    """A weight for every row of the table. One without a label needs none, and gets 0."""
    is_labelled = labels.indices >= 0
    weights = np.where(is_labelled, table.parse(name, "number", table.column(name).notation).values, 0.0)
    if len(bad := np.flatnonzero(~((weights >= 0) & (weights <= MAX_WEIGHT)))):
        cell = table.cells(name)[int(bad[0])]
        found = "nothing" if cell is None else quote(cell)
        raise InvalidInputError(
            f"The weight column {quote(name)} holds {found} in {table.place(bad[0])}. "
            f"Every weight must be a number from 0 to {MAX_WEIGHT:g}."
        )
    totals = np.bincount(labels.indices[is_labelled], weights[is_labelled], len(labels.classes))
    if weightless := [label for label, total in zip(labels.classes, totals, strict=True) if total == 0]:
        raise InvalidInputError(
            f"Every row of class {quote_some(weightless)} has weight zero in {quote(name)}. "
            "Give the class some weight, or remove its rows."
        )
    return weights


def weigh_classes(
    weights: Floats, labels: Ints, classes: list[Label], rule: str | dict[str, float]
) -> Floats:
    """A factor for each class. `balanced` makes their totals equal, and keeps the sum of all weights."""
    if isinstance(rule, str):
        totals = np.bincount(labels, weights)
        return totals.mean() / totals
    factors = np.ones(len(classes))
    for name, factor in rule.items():
        factors[place_of(name, classes, "`class_weight`")] = factor
    return factors
