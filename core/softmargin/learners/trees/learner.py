"""The `tree` learner. A draw of the rows chooses the splits, and all rows set the leaves."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from softmargin.arrays import Bytes, Floats, Floats32, Ints
from softmargin.compiled import kernel
from softmargin.learners.sample import Sample
from softmargin.learners.trees.binning import Bins, bin_rows
from softmargin.learners.trees.draws import draw_rows
from softmargin.learners.trees.grower import grow
from softmargin.learners.trees.histograms import NO_MORE, SINGLE_BINS, WITHOUT_MISSING, Columns, Growth
from softmargin.learners.trees.predictor import Trees
from softmargin.learners.trees.routing import ROWS_AT_ONCE, route
from softmargin.learners.trees.statistics import Combination, Statistics
from softmargin.threads import ONE_THREAD, Threads, row_blocks

# Subtracting histograms needs the same columns throughout a tree. With this many, any pair still meets often.
_FEWEST_COLUMNS_IN_TREE = 12


class Tree(NamedTuple):
    splits: Ints
    values: Floats32


class BinnedSample:
    """A sample as trees see it. Learners of any settings can share one."""

    def __init__(
        self,
        sample: Sample,
        threads: Threads = ONE_THREAD,
        combinations: Sequence[Combination] = (),
        keeps_rare: bool = False,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.sample_weight = sample.sample_weight
        statistics, statistics_of_rows = Statistics.fit(sample, combinations, keeps_rare, tick)
        summarised = {columns[0] for columns in combinations if len(columns) == 1}
        self.bins = bins = replace(Bins.fit(sample, summarised), statistics=statistics)
        self.by_column = np.empty((bins.width, len(sample)), np.uint8)
        self.by_column[len(sample.levels) :] = statistics_of_rows
        by_row = np.empty((len(sample), bins.width), np.uint8)

        def fill(rows: slice) -> None:
            bin_rows(
                sample.matrix,
                bins.edges,
                bins.category_bins,
                bins.levels,
                self.by_column,
                rows.start,
                rows.stop,
            )
            by_row[rows] = self.by_column[:, rows].T
            tick()

        threads.map(fill, row_blocks(len(by_row), ROWS_AT_ONCE))
        counts = self.by_column.max(axis=1).astype(np.int64) + 1
        is_number = np.append(sample.levels == 0, ~statistics.are_classes(sample.classes))
        second_blocks = np.select(
            [is_number & (self.by_column.min(axis=1) == 0), ~is_number & (counts > 3)],
            [WITHOUT_MISSING, SINGLE_BINS],
            NO_MORE,
        )
        self.columns = Columns(by_row, counts, second_blocks, is_number)


class TreeLearner:
    """With `confidence` output a leaf is Σwy / (Σw + smoothing), where an average row weighs 1."""

    def __init__(
        self,
        binned: BinnedSample,
        threads: Threads = ONE_THREAD,
        *,
        depth: int,
        sample_fraction: float | None,
        feature_fraction: float,
        threshold_fraction: float,
        smoothing: float,
        output: str,
    ) -> None:
        width, rows = len(binned.by_column), len(binned.sample_weight)
        in_level = math.ceil(feature_fraction * width)
        self._binned, self._threads, self._blocks = binned, threads, row_blocks(rows)
        self._sample_fraction = float(sample_fraction or 1)
        self._growth = Growth(
            depth=depth,
            columns_in_tree=min(width, max(in_level, _FEWEST_COLUMNS_IN_TREE)),
            columns_in_level=in_level,
            threshold_fraction=float(threshold_fraction),
            smoothing=smoothing / float(binned.sample_weight.sum()),
            last_level_by_error=output == "sign",
        )
        self.is_random = min(self._sample_fraction, feature_fraction, threshold_fraction) < 1

    def fit(self, signs: Floats32, weights: Floats, random: np.random.Generator) -> tuple[Tree, Floats32]:
        binned, growth = self._binned, self._growth
        seeds = random.bit_generator.random_raw()
        rows, packed = draw_rows(signs, weights, binned.sample_weight, self._sample_fraction, seeds >> 32)
        splits = grow(binned.columns, growth, rows, packed, seeds & 0xFFFFFFFF)

        leaves, outputs = np.empty(len(signs), np.uint8), np.empty(len(signs), np.float32)
        sums = self._threads.map(
            lambda rows: _weigh_leaves(
                splits, binned.by_column, rows.start, signs[rows], weights[rows], leaves[rows]
            ),
            self._blocks,
        )
        values = _leaf_values(sum(sums[1:], sums[0]), growth.smoothing, growth.last_level_by_error)
        self._threads.map(lambda rows: _look_up(values, leaves[rows], outputs[rows]), self._blocks)
        return Tree(splits, values), outputs

    def pack(self, hypotheses: Sequence[Tree]) -> Trees:
        splits, values = zip(*hypotheses, strict=True)
        starts = np.cumsum([0, *map(len, splits)], dtype=np.int32)
        return Trees(self._binned.bins, np.concatenate(splits), starts, np.concatenate(values))


@kernel
def _weigh_leaves(
    splits: Ints, binned: Bytes, first_row: int, signs: Floats32, weights: Floats, leaves: Bytes
) -> Floats:
    """Routes the rows into `leaves`, and sums their weights by leaf, lane and class.

    Neighbouring rows use different lanes, so that an addition seldom waits for the last.
    """
    for first in range(0, len(leaves), ROWS_AT_ONCE):
        route(splits, binned, first_row + first, leaves[first : first + ROWS_AT_ONCE])
    sums = np.zeros(8 * (len(splits) + 1))
    for row in range(len(leaves)):
        sums[np.uint64(8 * leaves[row] + 2 * (row & 3) + (signs[row] > 0))] += weights[row]
    return sums


@kernel
def _leaf_values(sums: Floats, smoothing: float, signs_only: bool) -> Floats32:
    values = np.empty(len(sums) // 8, np.float32)
    for leaf in range(len(values)):
        negative = positive = 0.0
        for lane in range(8 * leaf, 8 * leaf + 8, 2):
            negative, positive = negative + sums[lane], positive + sums[lane + 1]
        lean = (positive - negative) / (positive + negative + smoothing + 1e-300)
        # A tie must not hang on the order of the additions.
        values[leaf] = (1 if lean > 1e-12 else -1) if signs_only else lean
    return values


@kernel
def _look_up(values: Floats32, leaves: Bytes, outputs: Floats32) -> None:
    for row in range(len(leaves)):
        outputs[row] = values[leaves[row]]
