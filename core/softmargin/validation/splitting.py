"""How a table's rows are split into folds: at random, by entity or by time."""

from dataclasses import dataclass, field

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.features.preparation import TrainingSet
from softmargin.features.relations import periods_of, read_entities, read_times
from softmargin.features.roles import Roles
from softmargin.learners.sample import Sample
from softmargin.model.summary import Split
from softmargin.search.folds import Fold
from softmargin.tables.table import Table
from softmargin.validation.copies import exact_copies
from softmargin.validation.finding import search_split
from softmargin.validation.folds import forward_folds, grouped_folds
from softmargin.validation.interpolation import Interpolation, find_interpolation
from softmargin.validation.near_copies import near_copies
from softmargin.validation.points import join, points_of


@dataclass(frozen=True)
class Splitter:
    split: Split | None
    groups: Ints | None = None  # as a `Sample` has them
    warnings: list[str] = field(default_factory=list)
    times: Floats | None = None
    interpolation: Interpolation | None = None

    def folds(self, labels: Ints, count: int, seed: int) -> list[Fold]:
        rows = np.arange(len(labels))
        if self.interpolation:
            rows = np.setdiff1d(rows, self.interpolation.rows)
        if self.times is None:
            folds = grouped_folds(
                rows if self.groups is None else self.groups[rows], labels[rows], count, seed
            )
        else:
            folds = forward_folds(self.times[rows], count)
        if not self.interpolation:
            return folds
        return self.interpolation.apply([Fold(rows[one], rows[other], rest) for one, other, rest in folds])


def find_split(table: Table, data: TrainingSet, sample: Sample, has_folds: bool = True) -> Splitter:
    """The split that the request names, or else the one that the rows call for."""
    split, warnings = _named_split(data.roles), []
    if not (has_folds or split):
        return Splitter(None)
    copies, points = exact_copies(sample), points_of(sample.rows)
    rows = np.sort(np.unique(copies, return_index=True)[1])
    if interpolation := find_interpolation(points, sample.labels, rows):
        rows = np.setdiff1d(rows, interpolation.rows)
        warnings.append(
            f"{len(interpolation.rows):,} rows lie straight between two others, as SMOTE makes them. "
            "Validation scores only the rest. Oversampling is not needed: see `threshold` and `class_weight`."
        )
    copies = join(copies, near_copies(points, sample.labels, rows))
    if split is None:
        clusters = int(np.count_nonzero(np.bincount(copies[rows])))
        split, reasons = search_split(table, data, rows, points, clusters)
        warnings += reasons

    groups, times = copies if 0 < copies.max() < len(copies) - 1 else None, None
    if split.column and split.by == "group":
        groups = _with_copies(read_entities(table, split.column, data.rows), copies)
    elif split.column:
        times = _as_old_as_originals(read_times(table, split.column, data.rows), copies)
        groups = periods_of(times)
    return Splitter(split, groups, warnings, times, interpolation)


def _named_split(roles: Roles) -> Split | None:
    if roles.group or roles.time:
        return Split(by="group" if roles.group else "time", column=roles.group or roles.time)
    return Split(by="random") if roles.split == "random" else None


def _with_copies(entities: Ints, copies: Ints) -> Ints:
    originals = np.unique(copies, return_index=True)[1]
    groups = join(entities, np.array([np.arange(len(copies)), originals[copies]]))
    # Rows that many entities have in common would chain them all together.
    is_chained = np.bincount(groups).max() > max(1.5 * np.bincount(entities).max(), len(groups) / 10)
    return entities if is_chained or not groups.any() else groups


def _as_old_as_originals(times: Floats, copies: Ints) -> Floats:
    earliest = np.full(copies.max() + 1, np.inf)
    np.minimum.at(earliest, copies, times)
    return earliest[copies] if np.count_nonzero(earliest > earliest.min()) > 1 else times
