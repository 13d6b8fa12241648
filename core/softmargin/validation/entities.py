"""Finds a column that names entities: things with several rows each, such as customers.

An entity and a category, such as a postcode, both bear on the label. They differ in that new rows come
from new entities, but from the same categories. A column is taken for an entity if holding out its values
is much harder than holding out random rows, and if one of these shows that it is no mere category:

- The other columns tell its values apart, so that it is harder even without the column itself.
- The rows were gathered value by value: they lie together, or each value has about as many.
- Its name says so. Names only tip the balance where the rows leave it open.
"""

import re
from dataclasses import dataclass

import numpy as np

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.features.identifiers import words_of
from softmargin.learners.sample import Sample
from softmargin.validation.folds import deal, folds_of
from softmargin.validation.probe import FOLDS, MOST_ROWS, Gap, Probe

_ENTITY_WORD = re.compile(
    r"\b(cust|customer|client|user|member|account|household|person|employee|student|patient|subject"
    r"|participant|speaker|author|player|animal|device|session)( ?(id|uid|no|nr|nbr|num|number|key|name))?$"
)
_CATEGORY_WORD = re.compile(r"\b(zip|post|region|state|country|city|product|sku|item|brand|category|type)")
_FEWEST_VALUES, _FEW_VALUES = 6, 20
_GAP_FOR_FEW_VALUES = 0.08
_PAIRS = 1000


@dataclass(frozen=True)
class EntityColumn:
    name: str
    columns: Ints  # of the sample's matrix, that encode it
    rows: Ints  # that the probe is to use
    codes: Ints  # of those rows
    is_certain: bool  # that it is no mere category
    has_few_values: bool
    promise: float  # how alike the rows of one value are

    def gap(self, sample: Sample) -> Gap | None:
        columns = np.setdiff1d(np.arange(len(sample.levels)), self.columns)
        is_doubtful = self.has_few_values and not self.is_certain
        if is_doubtful:  # a plan's price would stand in for the plan
            columns = columns[_vary_within(sample.matrix[np.ix_(self.rows, columns)], self.codes)]
        probe = Probe.of(sample, self.rows, columns)
        if not len(probe.levels):
            return None
        if self.is_certain:
            probe = probe.with_category(self.codes)
        apart = deal(self.codes, probe.labels, FOLDS, seed=0)
        # The random folds get the same mix of classes, so that only the sharing of values differs.
        mixed, shuffled = np.empty_like(apart), np.random.default_rng(0).permutation(len(apart))
        mixed[shuffled[np.argsort(probe.labels[shuffled], kind="stable")]] = apart[
            np.argsort(probe.labels, kind="stable")
        ]
        mistakes = probe.mistakes(folds_of(mixed)), probe.mistakes(folds_of(apart))
        return probe.gap(*mistakes, _GAP_FOR_FEW_VALUES) if is_doubtful else probe.gap(*mistakes)


def as_entity(
    name: str, codes: Ints, is_number: bool, columns: Ints, rows: Ints, points: Matrix, labels: Ints
) -> EntityColumn | None:
    """The column, if it is worth a probe. `codes` number its values in order, on the sample's `rows`."""
    sizes = np.bincount(codes)
    if len(sizes) < _FEWEST_VALUES or sizes[sizes > 1].sum() < len(codes) / 4:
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
    by_label, by_column = _likeness(points, labels, rows, codes, step=0)
    if by_label < 0.05 and by_column < 0.05:
        return None
    # Rows with neighbouring values of a measurement are alike too.
    is_measurable = is_number and len(columns) and not evidence
    if is_measurable and _likeness(points, labels, rows, codes, step=1)[1] > 0.5 * by_column:
        return None
    has_few_values = len(sizes) < _FEW_VALUES
    has_small_values = not has_few_values and len(sizes) >= sizes.mean()
    is_certain = is_named or (has_small_values and (evidence > 0 or not len(columns)))
    promise = by_label + by_column + 0.1 * (evidence + (not is_number) + (not len(columns)))
    return EntityColumn(name, columns, rows, codes, is_certain, has_few_values, promise)


def _is_gathered(codes: Ints, sizes: Ints) -> bool:
    """Independent rows are scattered, and the counts of their values vary at least as Poisson's do."""
    stretches = np.count_nonzero(np.diff(codes)) + 1
    lie_together = stretches - len(sizes) < 0.1 * (len(codes) - len(sizes))
    return bool(lie_together or sizes.var() < 0.3 * (sizes.mean() - 1))


def _some_values(codes: Ints, count: int) -> Ints:
    """The places of some values' rows. A plain sample would leave too few rows that share a value."""
    random = np.random.default_rng(0)
    is_chosen = random.permutation(count) < max(2 * _FEW_VALUES, count * MOST_ROWS / len(codes))
    return np.sort(random.permutation(np.flatnonzero(is_chosen[codes]))[:MOST_ROWS])


def _likeness(points: Matrix, labels: Ints, rows: Ints, codes: Ints, step: int) -> Floats:
    """How alike rows are whose codes are `step` apart, in label and in features: 0 by chance, 1 at most."""
    random, sizes = np.random.default_rng(0), np.bincount(codes)
    first = random.integers(len(codes), size=_PAIRS)
    theirs = (codes[first] + step) % len(sizes)
    second = np.argsort(codes, kind="stable")[np.cumsum(sizes)[theirs] - 1 - random.integers(sizes[theirs])]
    first, second = rows[first[first != second]], rows[second[first != second]]

    def differences(others: Ints) -> Floats:
        by_column = np.abs(points[first] - points[others]).sum(axis=0)
        return np.append(np.count_nonzero(labels[first] != labels[others]), by_column) + 1e-9

    likeness = 1 - differences(second) / differences(random.permutation(second))
    return np.array([likeness[0], likeness[1:].mean()]).clip(min=0)


def _vary_within(matrix: Matrix, codes: Ints) -> Ints:
    example = np.empty(codes.max() + 1, np.int64)
    example[codes] = np.arange(len(codes))
    bits = np.ascontiguousarray(matrix).view(np.uint32)
    return np.flatnonzero((bits != bits[example[codes]]).mean(axis=0) > 0.05)
