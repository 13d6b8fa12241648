"""Chooses the splits of one tree, best first.

Only the smaller child of a split is counted. It becomes the new leaf, and the larger keeps its parent's
number and histogram, less the smaller's.
"""

import numpy as np

from softmargin.arrays import Bytes, Floats, Ints
from softmargin.compiled import inlined, kernel
from softmargin.learners.trees.draws import UNITS
from softmargin.learners.trees.histograms import Columns, Growth, best_cell, fill, lay_out_cells, range_of
from softmargin.learners.trees.routing import COLUMN, LEAF, LOW, MOST_LEAVES, SPAN, in_range


@kernel
def grow(columns: Columns, growth: Growth, rows: Ints, packed: Ints, seed: int) -> Ints:
    """The splits, in the form that `routing` describes. It reorders `rows` and `packed`."""
    chosen, starts, offered = lay_out_cells(columns, growth, seed)
    most = min(1 << growth.depth, MOST_LEAVES)
    histograms, scores = np.empty((most, starts[-1]), np.int64), np.empty(starts[-1], np.float32)
    smoothing = np.float32(growth.smoothing * UNITS + 1)
    splits = np.empty((most - 1, 4), np.int32)
    # For each leaf: its stretch of `rows`, its level, its packed weight, and its best cell with the gain.
    leaves, gains = np.zeros((5, most), np.int64), np.empty(most)
    firsts, ends, levels, totals, best = leaves[0], leaves[1], leaves[2], leaves[3], leaves[4]
    ends[0], totals[0] = len(rows), packed.sum()

    parent = new = 0
    while True:
        gains[parent] = gains[new] = -1.0
        if levels[new] < growth.depth:
            own = slice(firsts[new], ends[new])
            fill(histograms[new], columns, chosen, starts, rows[own], packed[own])
            if new:
                _subtract(histograms[parent], histograms[new])
            by_error = growth.last_level_by_error and levels[new] == growth.depth - 1
            for leaf in (parent, new):
                best[leaf], gains[leaf] = best_cell(
                    histograms[leaf], totals[leaf], offered[levels[leaf]], smoothing, by_error, scores
                )
        parent = _largest(gains[: new + 1])
        if gains[parent] < 0 or new == most - 1:
            return splits[:new]

        column, low, high = range_of(
            best[parent], histograms[parent], totals[parent], columns, chosen, starts
        )
        span, moved = high - low, histograms[parent, best[parent]]
        first, middle, end = firsts[parent], firsts[parent], ends[parent]
        if levels[parent] + 1 < growth.depth:
            middle += _partition(columns.by_row, column, low, span, rows[first:end], packed[first:end])
        split = splits[new]
        new += 1
        if middle - first <= end - middle:
            firsts[new], ends[new], firsts[parent] = first, middle, middle
        else:  # the rest of the bins hold fewer rows, and they too are a range, wrapping past 255
            low, span, moved = (high + 1) & 255, 254 - span, totals[parent] - moved
            firsts[new], ends[new], ends[parent] = middle, end, middle
        split[LEAF], split[COLUMN], split[LOW], split[SPAN] = parent, column, low, span
        totals[new], totals[parent] = moved, totals[parent] - moved
        levels[new] = levels[parent] = levels[parent] + 1


@inlined
def _subtract(larger: Ints, smaller: Ints) -> None:
    for cell in range(len(larger)):
        larger[cell] -= smaller[cell]


@inlined
def _largest(gains: Floats) -> int:
    largest = 0
    for leaf in range(len(gains)):
        largest = leaf if gains[leaf] > gains[largest] else largest
    return largest


@inlined
def _partition(by_row: Bytes, column: int, low: int, span: int, rows: Ints, packed: Ints) -> int:
    """Moves the rows inside the range to the front, without a branch, and counts them."""
    inside = np.uint32(0)
    for position in range(len(rows)):
        row, weight = rows[position], packed[position]
        rows[position], packed[position] = rows[inside], packed[inside]
        rows[inside], packed[inside] = row, weight
        inside = np.uint32(inside + in_range(by_row[np.uint32(row), np.uint64(column)], low, span))
    return int(inside)
