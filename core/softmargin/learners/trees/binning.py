"""Turns every column into one byte a row, so that each split of a tree is a range of bytes.

A number's bin counts the edges below it, from 1; a missing number is bin 0. Categories are put in order by
their labels, with "missing" as one more category, so that a range of bins is a set of similar categories.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Bytes, Floats, Floats32, Ints, Matrix
from softmargin.compiled import kernel
from softmargin.learners.base import require, take_array
from softmargin.learners.sample import Sample
from softmargin.learners.trees.statistics import Statistics

_MOST_BINS = 255
_FEWEST_BINS = 63
_ROWS_FOR_A_BIN = 100
_ROWS_FOR_EDGES = 50_000
_OWN_BIN_CATEGORIES = 48


def bin_count(rows: float) -> int:
    return int(np.clip(rows / _ROWS_FOR_A_BIN, _FEWEST_BINS, _MOST_BINS))


@dataclass(frozen=True)
class Bins:
    edges: Floats32  # (columns, a power of two), each row padded with the largest float
    category_bins: Bytes  # for each category column in turn: the bin of "missing", then of each code
    levels: Ints
    statistics: Statistics = field(default_factory=Statistics.none)  # their bins follow the columns'

    @property
    def width(self) -> int:
        return len(self.levels) + self.statistics.width

    @classmethod
    def fit(cls, sample: Sample, summarised: Collection[int] = ()) -> Self:
        """Columns that are `summarised` by target statistics need no order for their many categories."""
        count = bin_count(sample.sample_weight.sum())
        rows: Any = slice(None)
        if len(sample.labels) > _ROWS_FOR_EDGES:
            rows = np.sort(np.random.default_rng(0).integers(len(sample.labels), size=_ROWS_FOR_EDGES))
        columns, sample_weight = sample.matrix[rows].T, sample.sample_weight[rows]
        edges = np.full((len(sample.levels), 1 << count.bit_length()), np.finfo(np.float32).max, np.float32)
        category_bins = [np.empty(0, np.uint8)]
        for column, levels in enumerate(sample.levels):
            if levels >= _OWN_BIN_CATEGORIES and column in summarised:
                category_bins.append(np.zeros(levels + 1, np.uint8))
            elif levels:
                category_bins.append(_order_categories(sample, column))
            else:
                found = _find_edges(columns[column], sample_weight, count)
                edges[column, : len(found)] = found
        return cls(edges, np.concatenate(category_bins), sample.levels)

    def apply(self, matrix: Matrix) -> Bytes:
        """The bins as (columns, rows)."""
        binned = np.empty((self.width, len(matrix)), np.uint8)
        bin_rows(matrix, self.edges, self.category_bins, self.levels, binned, 0, len(matrix))
        if len(binned) > len(self.levels):
            self.statistics.fill(matrix, binned[len(self.levels) :])
        return binned

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"edges": self.edges, "category_bins": self.category_bins, **self.statistics.arrays()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        edges = take_array(arrays, "edges", np.float32, len(levels), None)
        require(edges.shape[1] in (64, 128, 256), "the bin edges have the wrong width")
        category_count = int((levels[levels > 0] + 1).sum())
        category_bins = take_array(arrays, "category_bins", np.uint8, category_count)
        return cls(edges, category_bins, levels, Statistics.from_arrays(arrays, levels))


def _find_edges(column: Floats32, sample_weight: Floats, bins: int) -> Floats32:
    """At most `bins - 1` cuts between neighbouring values, with about the same weight between cuts."""
    if sample_weight.min() == sample_weight.max():  # sorting values alone is several times quicker
        values, mass = np.unique(column, return_counts=True)
    else:
        values, positions = np.unique(column, return_inverse=True)
        mass = np.bincount(positions, sample_weight)
    present = ~np.isnan(values)
    values, mass = values[present], mass[present]
    cuts = np.arange(len(values) - 1)
    if len(values) > bins:
        for _ in range(4):  # a very common value fills one bin, and leaves the others to the rest
            mass = np.minimum(mass, mass.sum() / bins)
        shares = np.cumsum(mass) / mass.sum()
        cuts = np.unique(np.searchsorted(shares, np.arange(1, bins) / bins - 1e-9))
        cuts = cuts[cuts < len(values) - 1]
    middles = values[cuts] / 2 + values[cuts + 1] / 2
    return np.where(middles < values[cuts + 1], middles, values[cuts])


def _order_categories(sample: Sample, column: int) -> Bytes:
    """A bin for each category, along the direction in which their class shares differ most."""
    slots = np.nan_to_num(sample.matrix[:, column], nan=-1).astype(np.int64) + 1
    shape = (sample.levels[column] + 1, sample.classes)
    counts = np.bincount(slots * sample.classes + sample.labels, sample.sample_weight, shape[0] * shape[1])
    counts = counts.reshape(shape)
    sizes = counts.sum(axis=1)
    prior = counts.sum(axis=0) / sizes.sum()
    excess = counts - np.outer(sizes, prior)
    direction = np.linalg.eigh((excess.T / (sizes + 10)) @ excess)[1][:, -1]
    lean = excess @ direction * np.sign(direction @ np.sqrt(np.arange(1, sample.classes + 1)))
    if len(sizes) <= _OWN_BIN_CATEGORIES:
        return np.argsort(np.argsort(np.round(lean / (sizes + 10), 12), kind="stable")).astype(np.uint8)

    # Among many small categories, some lean by chance alone. Shrink each by how much of the spread is real.
    chance = prior @ direction**2 - (prior @ direction) ** 2 + 1e-12
    seen = sizes > 0
    spread = (lean[seen] ** 2 / sizes[seen]).sum() - chance * (seen.sum() + 2 * np.sqrt(2 * seen.sum()))
    real = max(spread, 0) / sizes.sum()
    deviations = lean * real / (sizes * real + chance) / np.sqrt(chance)
    middle = _OWN_BIN_CATEGORIES // 2
    return np.rint(middle + middle * np.tanh(deviations / 2)).astype(np.uint8)


@kernel
def bin_rows(
    matrix: Matrix, edges: Floats32, category_bins: Bytes, levels: Ints, binned: Bytes, start: int, stop: int
) -> None:
    """Fills binned[:, start:stop], a few rows at a time so that they stay in the cache across columns."""
    for first in range(start, stop, 256):
        rows = range(np.uint64(first), np.uint64(min(first + 256, stop)))
        offset = 0
        for column in range(len(levels)):
            if levels[column]:
                for row in rows:
                    code = matrix[row, column]
                    slot = int(code) + 1 if 0 <= code < levels[column] else 0
                    binned[column, row] = category_bins[offset + slot]
                offset += levels[column] + 1
                continue
            for row in rows:
                value = matrix[row, column]
                below = np.uint64(0)
                for step in (128, 64, 32, 16, 8, 4, 2, 1):  # a binary search with no unpredictable branch
                    if step < edges.shape[1]:
                        below += np.uint64(step * (value > edges[column, below + np.uint64(step - 1)]))
                binned[column, row] = below + np.uint64(value == value)
