"""The columns that relate rows to each other: the entity of each row, and its time."""

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.errors import InvalidInputError
from softmargin.features.roles import Roles
from softmargin.tables.cells import count_of, is_missing, quote, value_key
from softmargin.tables.table import Table

_PERIODS = 40


def check_relations(table: Table, roles: Roles, rows: Ints) -> list[str]:
    """Refuses a `group` or `time` column that cannot split these rows, and else gives its warnings."""
    name = roles.group or roles.time
    if name is None:
        return []
    missing = table.column(name).missing
    values = read_entities(table, name, rows) if roles.group else read_times(table, name, rows)
    if missing == table.rows or np.count_nonzero(values > values.min()) < (1 if roles.group else 2):
        role, need = ("group", "several entities") if roles.group else ("time", "earlier and later rows")
        found = (
            "no value" if missing == table.rows else "only one value" + ", bar one row" * bool(np.ptp(values))
        )
        raise InvalidInputError(
            f"The `{role}` column {quote(name)} has {found}, "
            f"and validation needs {need}. Name another column, or leave `{role}` out."
        )
    treated = "each as an entity of its own" if roles.group else "those among the earliest"
    warning = f"Column {quote(name)} has no value in {count_of(missing, 'row')}. Validation counts {treated}."
    return [warning] if missing else []


def read_entities(table: Table, name: str, rows: Ints, blanks_apart: bool = True) -> Ints:
    """A number for each row, from 0 with no gaps. Rows with no value come last, each apart or as one."""
    values, positions = table.distinct(name, rows)
    keys = [value_key(value) for value in values]
    # Whole numbers then sort by value, so that neighbouring values get neighbouring numbers.
    ordered = sorted({key for key in keys if not is_missing(key)}, key=lambda key: (len(key), key))
    numbers = {key: number for number, key in enumerate(ordered)}
    entities = np.array([numbers.get(key, -1) for key in keys])[positions]
    entities[entities < 0] = len(ordered) + blanks_apart * np.arange(np.count_nonzero(entities < 0))
    return entities


def read_times(table: Table, name: str, rows: Ints) -> Floats:
    """A row with no time gets the earliest."""
    column = table.column(name)
    parsed = table.parse(name, "date" if column.type == "date" else "number", column.notation, rows)
    is_known = np.isfinite(parsed.values)
    if column.type not in ("date", "number") or not is_known.any():
        cells = table.cells(name, rows).drop_nulls()
        found = f"It holds values such as {quote(cells[0])}" if len(cells) else "It is empty"
        raise InvalidInputError(
            f"The `time` column {quote(name)} cannot be read as dates or as numbers. {found}. "
            "Write every date as YYYY-MM-DD, or name a column that counts up."
        )
    return np.where(is_known, parsed.values, parsed.values[is_known].min())


def periods_of(times: Floats) -> Ints:
    """A number for each row, shared by those of one stretch of time."""
    ends = np.quantile(times, np.arange(1, _PERIODS) / _PERIODS)
    return np.unique(np.searchsorted(ends, times), return_inverse=True)[1]
