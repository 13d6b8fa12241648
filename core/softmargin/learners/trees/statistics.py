"""Target statistics: how often a value, or a combination of values, was seen, and with which labels.

They are further columns of bins for the trees. A training row gets those of the rows outside its inner
fold, or a rare value would hand the row its own label.

The model keeps no values, only a table of buckets that values hash to. Any value finds a bucket, seen or
not, so the table cannot be read back as a list of rows; it can only answer a guess.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Bytes, Floats, Ints, Matrix
from softmargin.compiled import inlined, kernel
from softmargin.learners.base import require, take_array
from softmargin.learners.sample import Sample

MOST_COLUMNS = 4  # in one combination
_FEWEST_ROWS = 5  # that a combination of values needs to be remembered, unless rare ones are asked for
_INNER_FOLDS = 6
_PRIOR_ROWS = 2.5
_CLASSES_APART = 6  # with more, only the commonest class and its share are kept
_HALF_THE_BINS = 47
_MOST_BUCKETS, _MOST_CODES = 2**22, 2**17


Combination = tuple[int, ...]  # of one or more columns


@dataclass(frozen=True)
class Statistics:
    columns: Ints  # (combinations, MOST_COLUMNS), padded with -1
    starts: Ints  # each combination's first bucket; it has a power of two of them
    buckets: Bytes  # (buckets, statistics of one combination)

    @property
    def width(self) -> int:
        """How many columns of bins they add: those of the first combination, then the second's, and so on."""
        return len(self.columns) * self.buckets.shape[1]

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty((0, MOST_COLUMNS), np.int32), np.zeros(1, np.int64), np.empty((0, 0), np.uint8))

    @classmethod
    def fit(
        cls, sample: Sample, combinations: Sequence[Combination], keeps_rare: bool, tick: Callable[[], None]
    ) -> tuple[Self, Bytes]:
        """Also gives the training rows' own bins, as (width, rows)."""
        if not combinations:
            return cls.none(), np.empty((0, len(sample)), np.uint8)
        units = np.arange(len(sample)) if sample.groups is None else sample.groups
        numbers = (np.random.default_rng(0).permutation(units.max() + 1) % _INNER_FOLDS)[units]
        folds = [np.flatnonzero(numbers == number) for number in range(_INNER_FOLDS)]
        columns = np.array([padded(combination) for combination in combinations])
        tables, binned = [], []
        for combination, sources in zip(combinations, columns, strict=True):
            fewest = 1 if keeps_rare or len(combination) == 1 else _FEWEST_ROWS
            table, of_rows = _tabulate(sample, hash_rows(sample.matrix, sources), fewest, folds)
            tables.append(table)
            binned.append(of_rows.T)
            tick()
        starts = np.cumsum([0, *map(len, tables)], dtype=np.int64)
        return cls(columns, starts, np.concatenate(tables)), np.concatenate(binned)

    def fill(self, matrix: Matrix, binned: Bytes) -> None:
        """`binned` is (width, rows)."""
        _look_up(matrix, self.columns, self.starts, self.buckets, binned)

    def are_classes(self, classes: int) -> NDArray[np.bool_]:
        """Which columns hold a class's number, whose order means nothing."""
        return np.tile(np.arange(self.buckets.shape[1]) == 1, len(self.columns)) & (classes > _CLASSES_APART)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"statistics_{name}": array for name, array in vars(self).items()} if self.width else {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        if "statistics_columns" not in arrays:
            return cls.none()
        columns = take_array(arrays, "statistics_columns", np.int32, None, MOST_COLUMNS)
        starts = take_array(arrays, "statistics_starts", np.int64, len(columns) + 1)
        buckets = take_array(arrays, "statistics_buckets", np.uint8, None, None)
        require((columns < len(levels)).all(), "a target statistic reads a column that is absent")
        is_covered = starts[0] == 0 and starts[-1] == len(buckets) and (starts[1:] > starts[:-1]).all()
        require(is_covered, "the target statistics do not cover their buckets")
        return cls(columns, starts, buckets)


def padded(columns: Sequence[int]) -> Ints:
    return np.array([*columns, *[-1] * (MOST_COLUMNS - len(columns))], np.int32)


def _tabulate(sample: Sample, hashes: Ints, fewest: int, folds: Sequence[Ints]) -> tuple[Bytes, Bytes]:
    """The bins of each bucket, and those of each training row."""
    distinct = int(np.count_nonzero(np.bincount(hashes & (_bucket_count(len(hashes), 4) - 1))))
    # Spare buckets keep values apart. They matter most to rare values, and cost most with several classes.
    room = 8 if fewest == 1 and sample.classes == 2 else 3
    size = max(
        _bucket_count(distinct, room), min(_bucket_count(distinct, 64), _bucket_count(len(hashes), 2), 2**17)
    )
    slots = hashes & (size - 1)
    is_used = np.bincount(slots, minlength=size) > 0
    cells, count = (np.cumsum(is_used) - 1)[slots], int(is_used.sum())

    def by_class(rows: Ints | slice) -> NDArray[Any]:
        places = cells[rows] * sample.classes + sample.labels[rows]
        return (
            np.bincount(places, sample.sample_weight[rows], count * sample.classes)
            .reshape(count, -1)
            .astype(np.float64, copy=False)
        )

    totals, sizes = by_class(slice(None)), np.bincount(cells)
    prior = (totals.sum(axis=0) + 1) / (totals.sum() + sample.classes)
    unseen = _bins(totals, np.zeros(1, np.int64), np.zeros(1, np.int64), prior, fewest)
    table, of_rows = np.repeat(unseen, size, axis=0), np.repeat(unseen, len(cells), axis=0)
    table[is_used] = _bins(totals, np.arange(count), sizes, prior, fewest)
    others = sizes[cells] - _own_rows(cells, sample.groups)
    for rows in folds:
        of_rows[rows] = _bins(totals - by_class(rows), cells[rows], others[rows], prior, fewest)
    return table, of_rows


def _bucket_count(values: int, room: int) -> int:
    return min(1 << (values * room).bit_length(), _MOST_BUCKETS)


def _own_rows(cells: Ints, groups: Ints | None) -> Ints | int:
    """How many rows of a row's cell are itself or of its group. A new row finds only the others there."""
    if groups is None:
        return 1
    _, pairs, sizes = np.unique(cells * (groups.max() + 1) + groups, return_inverse=True, return_counts=True)
    return sizes[pairs]


@kernel
def _bins(weights: Floats, cells: Ints, rows: Ints, prior: Floats, fewest: int) -> Bytes:
    """For cells with these class weights and so many rows: a bin for that number, then for the classes."""
    classes = len(prior)
    bins = np.empty((len(cells), 3 if classes > _CLASSES_APART else 1 + classes - (classes == 2)), np.uint8)
    for at in range(len(cells)):
        is_known, total, commonest = rows[at] >= fewest, 0.0, 0
        for k in range(classes):
            total += weights[cells[at], k] * is_known
            commonest = k if weights[cells[at], k] > weights[cells[at], commonest] else commonest
        bins[at, 0] = 1.5 + 3 * np.log2(np.float32(1 + rows[at] * is_known))
        if classes > _CLASSES_APART:
            bins[at, 1] = 1 + (min(commonest, 253) + 1) * (total > 1e-9)
            bins[at, 2] = 1.5 + 2 * _HALF_THE_BINS * weights[cells[at], commonest] * is_known / (
                total + _PRIOR_ROWS
            )
            continue
        for k in range(classes == 2, classes):
            share = (max(weights[cells[at], k], 0) * is_known + _PRIOR_ROWS * prior[k]) / (
                total + _PRIOR_ROWS
            )
            # (odds − 1) / (odds + 1) of the odds against the prior's: even steps near it, and bounded.
            lean = (share - prior[k]) / (share + prior[k] - 2 * share * prior[k])
            bins[at, k + (classes > 2)] = 1.5 + _HALF_THE_BINS * (1 + lean)
    return bins


@inlined
def hash_row(matrix: Matrix, row: int, columns: Ints) -> Any:
    """31 bits from the row's values in these columns. All missing values are alike, and so are ±0."""
    if columns[0] >= 0 > columns[1] and -1 <= matrix[row, columns[0]] < _MOST_CODES:
        return np.int32(matrix[row, columns[0]] + 2)  # one column's codes then never share a bucket
    state = np.uint64(0)
    for column in columns:
        if column >= 0:
            value = matrix[row, column]
            bits = np.float32(value).view(np.uint32) if value == value and value else np.uint32(value != 0)
            state = (state + np.uint64(bits) + np.uint64(column + 1)) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(32)
    return np.int32((state * np.uint64(0xD6E8FEB86659FD93)) >> np.uint64(33))


@kernel
def hash_rows(matrix: Matrix, columns: Ints) -> Ints:
    hashes = np.empty(len(matrix), np.int32)
    for row in range(len(matrix)):
        hashes[row] = hash_row(matrix, row, columns)
    return hashes


@kernel
def _look_up(matrix: Matrix, columns: Ints, starts: Ints, buckets: Bytes, binned: Bytes) -> None:
    width = buckets.shape[1]
    for number in range(len(columns)):
        own, mask = columns[number], starts[number + 1] - starts[number] - 1
        for row in range(len(matrix)):
            bucket = starts[number] + (hash_row(matrix, row, own) & mask)
            for statistic in range(width):
                binned[number * width + statistic, row] = buckets[bucket, statistic]
