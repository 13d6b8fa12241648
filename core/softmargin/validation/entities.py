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

import numpy as np

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.features.identifiers import words_of
from softmargin.learners.sample import Sample
from softmargin.validation.folds import deal, folds_of
from softmargin.validation.points import columns_in_points
from softmargin.validation.probe import FOLDS, Gap, Probe

_ENTITY_WORD = re.compile(
    r"\b(cust|customer|client|user|member|account|household|person|employee|student|patient|subject"
    r"|participant|speaker|author|player|animal|device|session)( ?(id|uid|no|nr|nbr|num|number|key|name))?$"
)
_CATEGORY_WORD = re.compile(r"\b(zip|post|region|state|country|city|product|sku|item|brand|category|type)")
_FEWEST_VALUES, _FEW_VALUES = 6, 20
_LEAST_GAP, _LEAST_GAP_FOR_FEW_VALUES = 0.025, 0.08
_MOST_ROWS = 3000
_PAIRS = 600


@dataclass(frozen=True)
class EntityColumn:
    name: str
    columns: Ints  # of the sample's matrix, that encode it
    rows: Ints  # that the probe is to use
    codes: Ints  # of those rows
    values: int  # in the whole table
    has_evidence: bool  # in its name, or in how the rows were gathered
    is_certain: bool  # that it is no mere category
    promise: float  # how alike the rows of one value are

    def gap(self, sample: Sample) -> Gap | None:
        columns = np.setdiff1d(np.arange(len(sample.levels)), self.columns)
        is_doubtful = self.values < _FEW_VALUES and not self.is_certain
        if is_doubtful:  # a plan's price would stand in for the plan
            columns = columns[_vary_within(sample.matrix[np.ix_(self.rows, columns)], self.codes)]
        probe = Probe.of(sample, self.rows, columns)
        if not len(probe.levels):
            return None
        least = _LEAST_GAP_FOR_FEW_VALUES if is_doubtful else _LEAST_GAP
        # A rare class hardly moves the error, so what flatters its recall shows only with the classes alike.
        if self.has_evidence and self.is_certain and probe.baseline_error < 0.2:
            probe = replace(probe, is_balanced=True)
        apart = deal(self.codes, probe.labels, FOLDS, seed=0)
        # The random folds get the same mix of classes, so that only the sharing of values differs.
        mixed, shuffled = np.empty_like(apart), np.random.default_rng(0).permutation(len(apart))
        by_class = np.argsort(probe.labels, kind="stable")
        mixed[shuffled[np.argsort(probe.labels[shuffled], kind="stable")]] = apart[by_class]
        knowing = probe.with_category(self.codes) if self.is_certain else probe
        return probe.gap(knowing.mistakes(folds_of(mixed)), probe.mistakes(folds_of(apart)), least)


def as_entity(
    name: str, codes: Ints, is_number: bool, columns: Ints, sample: Sample, rows: Ints, points: Matrix
) -> EntityColumn | None:
    """The column, if it is worth a probe. `codes` number its values in order, on the sample's `rows`."""
    sizes = np.bincount(codes)
    if len(sizes) < _FEWEST_VALUES or sizes[sizes > 1].sum() < len(codes) / 4 or sizes.max() > len(codes) / 2:
        return None
    words = words_of(name)
    is_named, is_gathered = bool(_ENTITY_WORD.search(words)), _is_gathered(codes, sizes)
    evidence = is_named + is_gathered - bool(not is_named and _CATEGORY_WORD.search(words))
    # Categories tend to have a few common values and many rare ones.
    is_uneven = len(codes) ** 2 < 0.3 * len(sizes) * (sizes @ sizes)
    if evidence < 0 or (is_uneven and not evidence):
        return None

    chosen = _some_values(codes, len(sizes))
    rows, codes = rows[chosen], np.unique(codes[chosen], return_inverse=True)[1]
    own = np.flatnonzero(np.isin(columns_in_points(len(sample.levels)), columns))
    others, labels = np.delete(points[rows], own, axis=1), sample.labels[rows]
    by_label, by_columns = _likeness(others, labels, codes, step=0)
    if by_label < 0.03 and by_columns < 0.05:
        return None
    # Rows with neighbouring values of a measurement are alike too.
    is_measurable = is_number and len(columns) and not evidence
    if is_measurable and _likeness(others, labels, codes, step=1)[1] > 0.25 * by_columns:
        return None
    has_small_values = len(sizes) >= max(_FEW_VALUES, sizes.mean())
    is_certain = is_named or (has_small_values and (evidence > 0 or by_columns > 0.5 or not len(columns)))
    # An entity's attributes, such as an income, split the rows as its id does. Ids come first, or are words.
    likely = evidence + (not is_number) + 2 * (not columns.any() or words.endswith("id"))
    promise = by_label + np.log1p(by_columns) + 0.15 * likely
    return EntityColumn(name, columns, rows, codes, len(sizes), evidence > 0, bool(is_certain), promise)


def _is_gathered(codes: Ints, sizes: Ints) -> bool:
    """Independent rows are scattered, and the counts of their values vary at least as Poisson's do."""
    stretches = np.count_nonzero(np.diff(codes)) + 1
    lie_together = stretches - len(sizes) < 0.1 * (len(codes) - len(sizes))
    return bool(lie_together or sizes.var() < 0.3 * (sizes.mean() - 1))


def _some_values(codes: Ints, count: int) -> Ints:
    """The places of some values' rows. A plain sample would leave too few rows that share a value."""
    random = np.random.default_rng(0)
    is_chosen = random.permutation(count) < max(2 * _FEW_VALUES, count * _MOST_ROWS / len(codes))
    return np.sort(random.permutation(np.flatnonzero(is_chosen[codes]))[:_MOST_ROWS])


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
    return likeness[0], likeness[1:] @ likeness[1:]


def _vary_within(matrix: Matrix, codes: Ints) -> Ints:
    example = np.empty(codes.max() + 1, np.int64)
    example[codes] = np.arange(len(codes))
    bits = np.ascontiguousarray(matrix).view(np.uint32)
    return np.flatnonzero((bits != bits[example[codes]]).mean(axis=0) > 0.05)
