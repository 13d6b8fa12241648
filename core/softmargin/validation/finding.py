"""Looks through a table's columns for one to split the rows by, and says why it chose it."""

from collections.abc import Iterator, Sequence

import numpy as np

from softmargin.arrays import Ints, Matrix
from softmargin.features.preparation import TrainingSet
from softmargin.features.relations import read_entities
from softmargin.model.summary import Split
from softmargin.tables.cells import quote
from softmargin.tables.notation import Quantity
from softmargin.tables.table import Table
from softmargin.validation.chronology import TimeColumn, as_time
from softmargin.validation.entities import EntityColumn, Values, as_entity
from softmargin.validation.points import sources_of_points, spread_out
from softmargin.validation.probe import Gap

_FEWEST_ROWS = 60
_PROBES = 2  # of entities, and of times


def search_split(
    table: Table, data: TrainingSet, rows: Ints, points: Matrix, clusters: int
) -> tuple[Split, list[str]]:
    """Going by these rows of the sample, which hold no copies, but make so many clusters of near copies."""
    found = list(_columns(table, data, rows, points)) if len(rows) >= _FEWEST_ROWS else []
    # Near copies share their coarse values, which would make any such column look like an entity.
    entities = [
        column
        for column in found
        if isinstance(column, EntityColumn)
        and (clusters == len(rows) or column.has_evidence or column.count > clusters / 3)
    ]
    times = [column for column in found if isinstance(column, TimeColumn)]
    group, time = (_first_with_a_gap(columns, points, data.labels) for columns in (entities, times))
    # In a table sorted by entity, later rows are new entities too.
    if time and (not group or time[1].size > 1.5 * group[1].size):
        return Split(by="time", column=time[0]), [_explain_time(*time)]
    if group:
        return Split(by="group", column=group[0]), [_explain_group(*group)]
    return Split(by="random"), []


def _first_with_a_gap(
    columns: Sequence[EntityColumn | TimeColumn], points: Matrix, labels: Ints
) -> tuple[str, Gap] | None:
    for column in sorted(columns, key=lambda column: column.promise, reverse=True)[:_PROBES]:
        if gap := column.gap(points, labels):
            return column.name, gap
    return None


def _columns(
    table: Table, data: TrainingSet, rows: Ints, points: Matrix
) -> Iterator[EntityColumn | TimeColumn | None]:
    roles, table_rows, sources = data.roles, data.rows[rows], sources_of_points(data.encoder)
    features = {name: number for number, name in enumerate(data.encoder.names)}
    for column in table.columns:
        name, is_date = column.name, column.type == "date"
        # The only feature, held out, would leave nothing to learn from.
        if name in (roles.target, roles.weight, roles.labeller) or data.encoder.names == [name]:
            continue
        codes: Ints | None = None
        if column.type in ("number", "date"):
            quantity: Quantity = "date" if is_date else "number"
            some = table.parse(name, quantity, column.notation, table_rows[spread_out(len(rows), 200)]).values
            is_whole = not is_date and not np.any(some > np.floor(some))
            if is_date or is_whole or np.all(np.diff(some) >= 0):
                values = table.parse(name, quantity, column.notation, table_rows).values
                yield as_time(name, values, is_date, rows, data.labels)
                codes = np.unique(values, return_inverse=True, equal_nan=False)[1] if is_whole else None
        elif table.cells(name, table_rows).n_unique() < 0.9 * len(rows):  # quicker than reading them
            codes = read_entities(table, name, table_rows)
        if codes is not None:
            feature = features.get(name)
            found = Values(
                name, rows, codes, column.type == "number", feature, np.flatnonzero(sources != feature)
            )
            yield as_entity(found, points, data.labels)


def _explain_group(name: str, gap: Gap) -> str:
    return (
        f"Validation holds out whole values of {quote(name)}, as rows that share one are related. "
        f"{_figures(gap, 'new values')} If new rows will have the same values as these, set `split` to "
        '"random". To choose another column, name it in `group`.'
    )


def _explain_time(name: str, gap: Gap) -> str:
    return (
        f"Validation scores later rows by earlier ones, in the order of {quote(name)}. "
        f"{_figures(gap, 'later rows')} If new rows will not be later than these, set `split` to "
        '"random". To choose another column, name it in `time`.'
    )


def _figures(gap: Gap, held_out: str) -> str:
    weighing = ", with the classes weighed alike" if gap.is_balanced else ""
    errors = f"{gap.apart:.0%} wrong on {held_out}, and {gap.random:.0%} on random rows"
    return f"A quick model got {errors}{weighing}."
