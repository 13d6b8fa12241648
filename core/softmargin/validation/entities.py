"""Finds a column that names entities: things with several rows each, such as customers.

An entity and a category, such as a postcode, both bear on the label. They differ in that new rows come
from new entities, but from the same categories. A column is taken for an entity if holding out its values
is much harder than holding out random rows, and if one of these shows that it is no mere category:

- The other columns tell its values apart, so that it is harder even without the column itself.
- The rows were gathered value by value: they lie together, or each value has about as many.
- Its name says so. Names only tip the balance where the rows leave it open.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.tables.names import name_words
from softmargin.tables.table import Table
from softmargin.validation.folds import deal, folds_of
from softmargin.validation.probe import FOLDS, Gap, Probe

_ENTITY_WORD = re.compile(
    r"\b(cust|customer|client|user|member|account|household|person|employee|student|patient|subject"
    r"|participant|speaker|author|player|session)( ?(id|uid|no|nr|nbr|num|number|key|name))?$"
)
_CATEGORY_WORD = re.compile(r"\b(zip|post|region|state|country|city|product|sku|item|brand|category|type)")
_FEWEST_VALUES, _FEW_VALUES = 6, 20
_LEAST_GAP = 0.022  # and more where less speaks for the column
_MOST_ROWS = 3000
_PAIRS = 600


class Values(NamedTuple):
    """One column of the table, on some rows of the sample."""

    name: str
    rows: Ints
    codes: Ints  # from 0 with no gaps; those of numbers are in order
    is_number: bool
    feature: int | None  # its number, if it is one
    others: Ints  # the columns of the points that do not come from it


@dataclass(frozen=True)
class EntityColumn:
    name: str
    probed: Values
    count: int  # of values in the whole table
    has_evidence: bool  # in its name, or in how the rows were gathered
    is_certain: bool  # that it is no mere category
    promise: float  # how alike the rows of one value are

    def gap(self, points: Matrix, labels: Ints) -> Gap | None:
        rows, codes = self.probed.rows, self.probed.codes
        points = points[np.ix_(rows, self.probed.others)]
        least = _LEAST_GAP if self.has_evidence else 2 * _LEAST_GAP
        if self.count < _FEW_VALUES and not self.is_certain:  # a plan's price would stand in for the plan
            points, least = points[:, _vary_within(points, codes)], 4 * _LEAST_GAP
        if not points.size:
            return None
        probe = Probe.of(points, labels[rows])
        # A rare class hardly moves the error, so what flatters its recall shows only with the classes alike.
        if self.has_evidence and self.is_certain and probe.baseline_error < 0.2:
            probe = replace(probe, is_balanced=True)
        apart = deal(codes, probe.labels, FOLDS, seed=0)
        random = probe.margins(folds_of(_mixed(apart, probe.labels)), codes if self.is_certain else None)
        return probe.gap(random, probe.margins(folds_of(apart)), least)


def as_entity(column: Values, points: Matrix, labels: Ints) -> EntityColumn | None:
    """The column, if it is worth a probe."""
    sizes, rows = np.bincount(column.codes), len(column.rows)
    if len(sizes) < _FEWEST_VALUES or sizes[sizes > 1].sum() < rows / 4 or sizes.max() > rows / 2:
        return None
    words = name_words(column.name)
    is_named = bool(_ENTITY_WORD.search(words))
    evidence = (
        is_named + _is_gathered(column.codes, sizes) - bool(not is_named and _CATEGORY_WORD.search(words))
    )
    if evidence < 0:
        return None

    some = _some_values(column, len(sizes))
    points, labels = points[np.ix_(some.rows, some.others)], labels[some.rows]
    by_label, by_columns = _likeness(points, labels, some.codes, step=0)
    if by_label < 0.03 and by_columns < 0.05:
        return None
    if is_plain_feature := column.feature is not None and not evidence:
        # No entity owns a quarter of the rows, and a number of few values is a grade or a count.
        if sizes.max() > rows / 4 or (column.is_number and len(sizes) < _FEW_VALUES):
            return None
        # Categories tend to have a few common values and many rare ones, and seldom settle the label.
        if rows**2 < 0.3 * len(sizes) * (sizes @ sizes) and by_label < 0.85:
            return None
        # Neighbouring values of a measurement have about as many rows, and their rows are alike too.
        is_smooth = np.mean(np.diff(sizes) ** 2) < sizes.var()
        if column.is_number and (
            is_smooth or _likeness(points, labels, some.codes, step=1)[1] > by_columns / 4
        ):
            return None
    has_small_values = len(sizes) >= max(_FEW_VALUES, sizes.mean())
    is_certain = is_named or (has_small_values and (by_columns > 0.5 or not is_plain_feature))
    # An entity's attributes, such as an income, split the rows as its id does. Ids come first, or are words.
    looks_like_id = column.feature in (None, 0) or words.endswith("id")
    likely = evidence + (not column.is_number) + 2 * looks_like_id
    promise = by_label + np.log1p(by_columns) + 0.15 * likely
    return EntityColumn(column.name, some, len(sizes), evidence > 0, bool(is_certain), promise)


def is_numbered_id(table: Table, name: str) -> bool:
    """Whether a column that groups the rows holds ids, and not an amount such as each entity's income."""
    column, words = table.column(name), name_words(name)
    if column.type != "number":
        return False
    values = np.unique(table.parse(name, "number", column.notation).values)
    is_dense = np.nanmax(values) - values[0] < 20 * len(values)
    return bool(is_dense or column is table.columns[0] or words.endswith("id") or _ENTITY_WORD.search(words))


def _mixed(numbers: Ints, labels: Ints) -> Ints:
    """Random folds with the same mix of classes as these, so that only the sharing of values differs."""
    mixed, shuffled = np.empty_like(numbers), np.random.default_rng(0).permutation(len(numbers))
    mixed[shuffled[np.argsort(labels[shuffled], kind="stable")]] = numbers[np.argsort(labels, kind="stable")]
    return mixed


def _is_gathered(codes: Ints, sizes: Ints) -> bool:
    """Independent rows are scattered, and the counts of their values vary at least as Poisson's do."""
    stretches = np.count_nonzero(np.diff(codes)) + 1
    lie_together = stretches - len(sizes) < 0.1 * (len(codes) - len(sizes))
    return bool(lie_together or sizes.var() < 0.3 * (sizes.mean() - 1))


def _some_values(column: Values, count: int) -> Values:
    """On the rows of some of its values. A plain sample would leave too few rows that share one."""
    random, codes = np.random.default_rng(0), column.codes
    is_chosen = random.permutation(count) < max(2 * _FEW_VALUES, count * _MOST_ROWS / len(codes))
    chosen = np.sort(random.permutation(np.flatnonzero(is_chosen[codes]))[:_MOST_ROWS])
    return column._replace(rows=column.rows[chosen], codes=np.unique(codes[chosen], return_inverse=True)[1])


def _likeness(points: Matrix, labels: Ints, codes: Ints, step: int) -> tuple[float, float]:
    """How alike rows are whose codes are `step` apart, where 0 is as by chance.

    The first figure is 1 if they have the same label. The second gains 1 for each column that is the same.
    """
    random, sizes = np.random.default_rng(0), np.bincount(codes)
    first = random.integers(len(codes), size=_PAIRS)
    theirs = (codes[first] + step) % len(sizes)
    second = np.argsort(codes, kind="stable")[np.cumsum(sizes)[theirs] - 1 - random.integers(sizes[theirs])]
    first, second = first[first != second], second[first != second]

    def differences(others: Ints) -> Floats:
        by_column = np.abs(points[first] - points[others]).sum(axis=0)
        return np.append(np.count_nonzero(labels[first] != labels[others]), by_column) + 1e-9

    likeness = np.maximum(1 - differences(second) / differences(random.permutation(second)), 0)
    return float(likeness[0]), float(likeness[1:] @ likeness[1:])


def _vary_within(points: Matrix, codes: Ints) -> Ints:
    example = np.empty(codes.max() + 1, np.int64)
    example[codes] = np.arange(len(codes))
    return np.flatnonzero((points != points[example[codes]]).mean(axis=0) > 0.05)
