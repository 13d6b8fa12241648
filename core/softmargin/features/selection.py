"""Chooses the columns that become features."""

from dataclasses import dataclass

from softmargin.arrays import Ints
from softmargin.errors import InvalidInputError
from softmargin.features.feature import Feature
from softmargin.features.identifiers import Identifier, find_identifier, is_unread_quantity
from softmargin.features.labellers import find_labeller
from softmargin.features.own_columns import find_own_columns
from softmargin.features.registry import FEATURES
from softmargin.features.roles import Roles
from softmargin.features.wording import holds_text
from softmargin.tables.cells import quote
from softmargin.tables.names import require_names
from softmargin.tables.table import Column, Table, TableCells

_UNREAD = "not understood as numbers or dates"
_ROLES = ("target", "weight", "id_column", "ignore", "categorical", "keep", "group", "time", "labeller")
# The pairs of roles that one column may have.
_COMPATIBLE = {
    ("target", "categorical"),
    ("weight", "ignore"),
    ("id_column", "ignore"),
    ("categorical", "keep"),
    ("id_column", "group"),
    ("ignore", "group"),
    ("id_column", "time"),
    ("ignore", "time"),
    ("categorical", "time"),
    ("keep", "time"),
    ("ignore", "labeller"),
    ("group", "labeller"),
}


@dataclass(frozen=True)
class Ignored:
    name: str
    reason: str


@dataclass(frozen=True)
class Selection:
    features: list[Feature]
    ignored: list[Ignored]
    id_column: str | None
    warnings: list[str]


def resolve_roles(table: Table, roles: Roles) -> Roles:
    """The roles with each name as the table spells it, and with the labeller that its name gives away."""
    resolved: dict[str, str | list[str]] = {}
    holders: dict[str, str] = {}
    for role in _ROLES:
        if (given := getattr(roles, role)) is None:
            continue
        names = require_names(
            [given] if isinstance(given, str) else list(dict.fromkeys(given)), table.names, f"`{role}`"
        )
        resolved[role] = names[0] if isinstance(given, str) else names
        for name in names:
            earlier = holders.setdefault(name, role)
            if earlier != role and (earlier, role) not in _COMPATIBLE:
                raise InvalidInputError(
                    f"Column {quote(name)} is named in both `{earlier}` and `{role}`. Choose one."
                )
    free = [name for name in table.names if name not in holders]
    if roles.labeller is None and len(free) > 1 and (labeller := find_labeller(free)):
        resolved["labeller"] = labeller
    return roles.model_copy(update=resolved)


def select_features(table: Table, roles: Roles, rows: Ints | None) -> Selection:
    """`roles` are resolved, and `rows` are those to train on, or None for all."""
    reasons = dict.fromkeys(roles.ignore, "listed in `ignore`")
    named = (
        (roles.id_column, "id"),
        (roles.weight, "row weights"),
        (roles.group, "group"),
        (roles.labeller, "labeller"),
    )
    reasons |= {name: reason for name, reason in named if name}
    added = find_own_columns(table, roles)
    reasons = dict.fromkeys(added, "added by softmargin for a review") | reasons
    asked_for = {*roles.keep, *roles.categorical}
    identifiers: dict[str, Identifier] = {}
    features: list[Feature] = []
    warnings: list[str] = []
    for column in table.columns:
        if column.name in (roles.target, roles.weight, roles.labeller, *added):
            continue
        if column.name not in asked_for:
            if identifier := find_identifier(table, column):
                identifiers[column.name] = identifier
                reasons.setdefault(column.name, identifier.reason)
            elif column.type == "text" and not holds_text(table, column):
                reasons.setdefault(
                    column.name, _UNREAD if is_unread_quantity(table, column) else "codes or addresses"
                )
        if column.name not in reasons:
            kind = FEATURES["category" if column.name in roles.categorical else _feature_type(table, column)]
            fitted = kind.fit(TableCells(table, column.name, rows), warnings)
            if isinstance(fitted, str):
                reasons[column.name] = fitted
            else:
                features.append(fitted)
    ignored = [Ignored(name, reasons[name]) for name in table.names if name in reasons]
    # A column that merely counts up may be a measurement after all, so its loss is said aloud.
    counters = [
        name for name, found in identifiers.items() if not found.by_name and reasons[name] == found.reason
    ]
    if not features and counters:
        return select_features(table, roles.model_copy(update={"keep": counters}), rows)
    if not features:
        raise _nothing_to_learn_from(ignored)
    warnings += [
        f"Column {quote(name)} looks like a row number, and is left out. List it in `keep` to use it."
        for name in counters
    ]
    warnings += [
        f"Column {quote(name)} is left out, since values such as {quote(table.cells(name).drop_nulls()[0])} "
        f"are {_UNREAD}. Write them as plain numbers in one unit, or as YYYY-MM-DD."
        for name, reason in reasons.items()
        if reason == _UNREAD
    ]
    inferred_id = next((name for name, found in identifiers.items() if found.names_rows), None)
    return Selection(features, ignored, roles.id_column or inferred_id, warnings)


def _feature_type(table: Table, column: Column) -> str:
    if column.type not in ("category", "text"):
        return column.type
    return "text" if holds_text(table, column) else "category"


def _nothing_to_learn_from(ignored: list[Ignored]) -> InvalidInputError:
    if not ignored:
        return InvalidInputError("The table has no column to learn from besides the target.")
    listed = ", ".join(f"{quote(column.name)} ({column.reason})" for column in ignored[:10])
    return InvalidInputError(f"No column is left to learn from: {listed}. `keep` brings back ids and codes.")
