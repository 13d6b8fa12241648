"""How a table's rows are split into folds: at random, by entity or by time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.features.preparation import TrainingSet
from softmargin.features.relations import periods_of, read_entities, read_times
from softmargin.learners.sample import Sample
from softmargin.model.summary import Split
from softmargin.search.folds import Fold
from softmargin.tables.cells import quote
from softmargin.tables.table import Table
from softmargin.validation.chronology import TimeColumn, as_time
from softmargin.validation.copies import find_copies, join
from softmargin.validation.entities import EntityColumn, as_entity
from softmargin.validation.folds import forward_folds, grouped_folds
from softmargin.validation.points import points_of, spread_out
from softmargin.validation.probe import Gap

_FEWEST_ROWS = 60  # to look for a split in
_PROBES = 2  # of entities, and of times


@dataclass(frozen=True)
class Splitter:
    split: Split | None
    groups: Ints | None = None  # as a `Sample` has them
    times: Floats | None = None
    warnings: tuple[str, ...] = ()

    def folds(self, labels: Ints, count: int, seed: int) -> list[Fold]:
        if self.times is None:
            groups = np.arange(len(labels)) if self.groups is None else self.groups
            return grouped_folds(groups, labels, count, seed)
        return forward_folds(self.times, count)


def find_split(table: Table, data: TrainingSet, sample: Sample, has_folds: bool = True) -> Splitter:
    """The split that the request names, or else the one that the rows call for."""
    roles, warnings = data.roles, []
    if not (has_folds or roles.group or roles.time):
        return Splitter(None)
    copies = find_copies(sample)
    split = Split(
        by="group" if roles.group else "time" if roles.time else "random", column=roles.group or roles.time
    )
    if split.column is None and roles.split == "auto":
        split, gap = _search(table, data, sample, copies)
        warnings += [_explain(split, gap)] if gap else []
    if split.column is None:
        return Splitter(split, copies if 0 < copies.max() < len(copies) - 1 else None)
    if split.by == "group":
        entities = read_entities(table, split.column, data.rows)
        originals = np.unique(copies, return_index=True)[1]
        groups = join(entities, np.array([np.arange(len(copies)), originals[copies]]))
        # Rows that many entities have in common would chain them all together.
        is_chained = np.bincount(groups).max() > max(2 * np.bincount(entities).max(), len(groups) / 10)
        return Splitter(split, entities if is_chained else groups, warnings=tuple(warnings))
    times = read_times(table, split.column, data.rows)
    earliest = np.full(copies.max() + 1, np.inf)
    np.minimum.at(earliest, copies, times)
    if np.count_nonzero(earliest > earliest.min()) > 1:  # a copy is as old as its original
        times = earliest[copies]
    return Splitter(split, periods_of(times), times, tuple(warnings))


def _search(table: Table, data: TrainingSet, sample: Sample, copies: Ints) -> tuple[Split, Gap | None]:
    # Copies share their values in every column, so they would make any column look like an entity.
    rows = np.sort(np.unique(copies, return_index=True)[1])
    found = list(_columns(table, data, sample, rows)) if len(rows) >= _FEWEST_ROWS else []
    best: tuple[Split, Gap | None] = Split(by="random"), None
    for by, kind in (("group", EntityColumn), ("time", TimeColumn)):
        columns = [column for column in found if isinstance(column, kind)]
        for column in islice(sorted(columns, key=lambda column: column.promise, reverse=True), _PROBES):
            if gap := column.gap(sample):
                # In a table sorted by entity, later rows are new entities too.
                if best[1] is None or gap.size > 1.5 * best[1].size:
                    best = Split(by=by, column=column.name), gap
                break
    return best


def _columns(
    table: Table, data: TrainingSet, sample: Sample, rows: Ints
) -> Iterator[EntityColumn | TimeColumn]:
    """The columns that may name entities or tell the time, going by these rows of the sample."""
    points, table_rows = points_of(sample.rows), data.rows[rows]
    places = {name: place for place, name in enumerate(data.encoder.names)}
    for column in table.columns:
        name = column.name
        # The only feature, held out, would leave nothing to learn from.
        if name in (data.target, data.roles.weight, data.roles.labeller) or data.encoder.names == [name]:
            continue
        if column.type in ("number", "date"):
            quantity = "date" if column.type == "date" else "number"
            some = table_rows[spread_out(len(rows), 200)]
            values = table.parse(name, quantity, column.notation, some).values
            is_whole = not np.any(values > np.floor(values))
            if not (column.type == "date" or is_whole or np.all(np.diff(values) >= 0)):
                continue
            values = table.parse(name, quantity, column.notation, table_rows).values
            if time := as_time(name, values, column.type == "date", rows, sample.labels):
                yield time
            if column.type == "date" or not is_whole:
                continue
        codes = read_entities(table, name, table_rows)
        own = np.flatnonzero(data.encoder.sources == places.get(name, -1))
        if entity := as_entity(name, codes, column.type == "number", own, rows, points, sample.labels):
            yield entity


def _explain(split: Split, gap: Gap) -> str:
    name = quote(split.column)
    if split.by == "group":
        return (
            f"Validation holds out whole values of {name}, as rows that share one are related: a quick model "
            f"got {gap.apart:.0%} wrong on new values, against {gap.random:.0%} on random rows. If new rows "
            'will have the same values as these, set `split` to "random". `group` names another column.'
        )
    return (
        f"Validation scores later rows by earlier ones, in the order of {name}: a quick model got "
        f"{gap.apart:.0%} wrong on later rows, against {gap.random:.0%} on random ones. If new rows will not "
        'be later than these, set `split` to "random". `time` names another column.'
    )
