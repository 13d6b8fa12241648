"""From a table and the roles of its columns to what training needs."""

from dataclasses import dataclass

import numpy as np

from softmargin.arrays import Floats, Ints, Label
from softmargin.encoded import Encoded
from softmargin.features.classes import place_of
from softmargin.features.encoder import Encoder
from softmargin.features.labellers import read_labellers
from softmargin.features.labels import rare_class_warnings, read_labels
from softmargin.features.leaks import leak_warnings
from softmargin.features.relations import check_relations
from softmargin.features.roles import Roles
from softmargin.features.selection import Ignored, resolve_roles, select_features
from softmargin.features.weights import read_weights, weigh_classes
from softmargin.limits import Limits
from softmargin.tables.cells import quote
from softmargin.tables.table import Table


@dataclass(frozen=True)
class _Plan:
    encoder: Encoder
    target: str  # as the table spells it
    labels: Ints  # places in `classes`
    classes: list[Label]
    row_weights: Floats  # all positive
    class_weights: Floats  # one for each class
    rows: Ints  # each one's row in the table; those with no label or no weight are left out
    id_column: str | None
    ignored: list[Ignored]
    warnings: list[str]
    roles: Roles  # with each name as the table spells it


@dataclass(frozen=True)
class TrainingSet(_Plan):
    encoded: Encoded
    labellers: Ints | None  # who gave each label, from 0


def prepare(table: Table, roles: Roles, limits: Limits) -> TrainingSet:
    plan = _plan(table, roles, limits)
    encoded, _ = plan.encoder.encode(table, _unless_all(plan.rows, table))
    labellers = read_labellers(table, plan.roles.labeller, plan.rows) if plan.roles.labeller else None
    return TrainingSet(**vars(plan), encoded=encoded, labellers=labellers)


def check(table: Table, roles: Roles, limits: Limits) -> list[str]:
    """Every refusal of `prepare`, and its warnings, without the memory of a matrix."""
    return _plan(table, roles, limits).warnings


def _plan(table: Table, roles: Roles, limits: Limits) -> _Plan:
    named_labeller, roles = roles.labeller, resolve_roles(table, roles)
    given, label_warnings = read_labels(table, roles.target, limits, roles.target in roles.categorical)
    weights = (
        read_weights(table, roles.weight, given) if roles.weight else (given.indices >= 0).astype(np.float64)
    )
    rows = np.flatnonzero(weights)
    labels, weights = given.indices[rows], weights[rows]
    class_weights = weigh_classes(weights, labels, given.classes, roles.class_weight or {})
    for name in roles.threshold or ():
        place_of(name, given.classes, "`threshold`")
    selection = select_features(table, roles, _unless_all(rows, table))
    encoder = Encoder(selection.features)
    warnings = [
        *table.warnings,
        *label_warnings,
        *rare_class_warnings(given.classes, labels),
        *selection.warnings,
        *check_relations(table, roles, rows),
        *leak_warnings(table, encoder, rows, labels),
    ]
    if roles.labeller and not named_labeller:
        warnings.append(
            f"Column {quote(roles.labeller)} is taken to say who gave each label, and is no feature. "
            "List it in `keep` to make it one."
        )
    return _Plan(
        encoder,
        roles.target,
        labels,
        given.classes,
        weights,
        class_weights,
        rows,
        selection.id_column,
        selection.ignored,
        warnings,
        roles,
    )


def _unless_all(rows: Ints, table: Table) -> Ints | None:
    """None spares a copy of each column."""
    return rows if len(rows) < table.rows else None
