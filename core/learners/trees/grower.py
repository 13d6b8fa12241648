"""Chooses the splits of one tree, best first, from histograms of a draw of rows and columns.

A histogram has a *cell* for each possible split, with the weight of the rows inside that split's range of bins.
Cells are sums, so a leaf's histogram is its parent's less its sibling's, and only the smaller child is counted.
Weights are whole numbers, which makes that exact. One int64 holds two of them: a cell's total weight in the
high half, and that of its positive rows in the low half.
"""

from typing import Any, NamedTuple

import numpy as np

from core.arrays import Bytes, Floats, Floats32, Ints
from core.compiled import inlined, kernel
from core.learners.trees.routing import COLUMN, LEAF, LOW, MOST_LEAVES, SPAN, in_range

UNITS = 2.0**30  # the weight of a whole draw, with room for rounding in an int32

# Besides "up to this bin", a column may offer a second block of cells.
NO_MORE, WITHOUT_MISSING, SINGLE_BINS = 0, 1, 2


class Columns(NamedTuple):
    by_row: Bytes  # (rows, columns)
    bin_counts: Ints
    second_blocks: Ints
    is_number: Any


class Growth(NamedTuple):
    depth: int
    columns_in_tree: int
    columns_in_level: int
    threshold_fraction: float
    smoothing: float  # added to the weight of each leaf, as a share of the whole
    last_level_by_error: bool  # ±1 leaves gain from a split only if one of them changes sign


@inlined
def _uniform(seed: Any, counter: Any) -> Any:
    """A number in [0, 1) from a hash. Unlike a generator's, one does not wait for the last."""
    bits = np.uint32((np.uint32(counter) + np.uint32(seed)) * np.uint32(0x9E3779B1))
    bits = np.uint32((bits ^ (bits >> np.uint32(15))) * np.uint32(0x85EBCA6B))
    bits = np.uint32((bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
    return np.float32(np.int32(bits >> np.uint32(8))) * np.float32(2.0**-24)


@kernel
def draw_rows(
    signs: Floats32, weights: Floats, copies: Floats, fraction: float, seed: int
) -> tuple[Ints, Ints]:
    """The rows that choose the splits, and their packed weights.

    Below a half, rows are drawn in proportion to their weight, which loses far less for the same count.
    """
    count = len(weights)
    floor, slope = (fraction, 0.0) if fraction >= 0.5 else (0.0, fraction * count)
    taken = np.empty(count, np.uint8)
    for row in range(count):
        taken[row] = _uniform(seed, row) < floor + slope * weights[row]
    rows = np.empty(count + 1, np.int32)
    drawn = np.uint64(0)
    for row in range(count):
        rows[drawn] = row
        drawn += taken[row]

    shares = np.empty(drawn)
    total = 0.0
    for position in range(drawn):
        weight = weights[np.uint32(rows[position])]
        shares[position] = max(weight, 1 / slope) if slope else weight
        total += shares[position]
    packed = np.empty(drawn, np.int64)
    scale = UNITS / max(total, 1e-290)
    for position in range(drawn):
        row = np.uint32(rows[position])
        grain = min(copies[row], 64.0)  # rounding each copy keeps ties as they are among repeated rows
        units = np.int64(np.rint(np.rint(shares[position] * scale / grain) * grain))
        packed[position] = (units << 32) + units * (signs[row] > 0)
    return rows[:drawn], packed


@kernel
def _shuffle_front(items: Ints, count: int, seed: int) -> None:
    for position in range(count):
        other = position + int(_uniform(seed, position) * np.float64(len(items) - position))
        items[position], items[other] = items[other], items[position]


@kernel
def _lay_out_cells(columns: Columns, growth: Growth, seed: int) -> tuple[Ints, Ints, Floats32]:
    """The tree's columns, the first cell of each, and for each level 1 on the cells that it may choose."""
    order = np.arange(len(columns.bin_counts))
    if growth.columns_in_tree < len(order):
        _shuffle_front(order, growth.columns_in_tree, seed)
    chosen = order[: growth.columns_in_tree]
    starts = np.zeros(len(chosen) + 1, np.int64)
    for slot, column in enumerate(chosen):
        blocks = 1 if columns.second_blocks[column] == NO_MORE else 2
        starts[slot + 1] = starts[slot] + blocks * columns.bin_counts[column]

    offered = np.zeros((growth.depth, starts[-1]), np.float32)
    slots = np.arange(len(chosen))
    for level in range(growth.depth):
        level_seed = seed + ((level + 1) << 24)
        _shuffle_front(slots, growth.columns_in_level, level_seed)
        for slot in slots[: growth.columns_in_level]:
            # Even a column of two values keeps a fair chance.
            fraction = max(growth.threshold_fraction, 1 / max(columns.bin_counts[chosen[slot]] - 2, 1))
            for cell in range(np.uint64(starts[slot]), np.uint64(starts[slot + 1])):
                offered[level, cell] = _uniform(level_seed + (1 << 23), cell) < fraction
    return chosen, starts, offered


@inlined
def _fill(cells: Ints, columns: Columns, chosen: Ints, starts: Ints, rows: Ints, packed: Ints) -> None:
    for cell in range(len(cells)):
        cells[cell] = 0
    by_row = columns.by_row
    fours = len(rows) & ~3
    for position in range(0, fours, 4):  # four rows share the loads of a column's place
        a, b = np.uint32(rows[position]), np.uint32(rows[position + 1])
        c, d = np.uint32(rows[position + 2]), np.uint32(rows[position + 3])
        weight_a, weight_b = packed[position], packed[position + 1]
        weight_c, weight_d = packed[position + 2], packed[position + 3]
        for slot in range(len(chosen)):
            column, start = np.uint64(chosen[slot]), np.uint64(starts[slot])
            cells[start + by_row[a, column]] += weight_a
            cells[start + by_row[b, column]] += weight_b
            cells[start + by_row[c, column]] += weight_c
            cells[start + by_row[d, column]] += weight_d
    for position in range(fours, len(rows)):
        for slot in range(len(chosen)):
            cells[starts[slot] + by_row[rows[position], chosen[slot]]] += packed[position]

    for slot in range(len(chosen)):
        start, bins = np.uint64(starts[slot]), np.uint64(columns.bin_counts[chosen[slot]])
        second = columns.second_blocks[chosen[slot]]
        running, missing = 0, cells[start]
        for cell in range(start, start + bins):
            own = cells[cell]
            running += own
            cells[cell] = running
            if second != NO_MORE:
                cells[cell + bins] = own if second == SINGLE_BINS else running - missing


@inlined
def _weight_and_lean(packed: Any) -> tuple[Any, Any]:
    """Σw and Σwy."""
    weight, positive = np.int32(packed >> 32), np.int32(packed)
    return np.float32(weight), np.float32(np.int32(positive - np.int32(weight - positive)))


@kernel
def _best_cell(
    cells: Ints, total: int, offered: Floats32, smoothing: Any, by_error: bool, scores: Floats32
) -> tuple[int, float]:
    """The first best split and its gain, which is negative if there is none to make."""
    for cell in range(len(cells)):
        inside, inside_lean = _weight_and_lean(cells[cell])
        outside, outside_lean = _weight_and_lean(total - cells[cell])
        if by_error:
            score = abs(inside_lean) + abs(outside_lean)
        else:
            a, b = inside + smoothing, outside + smoothing
            score = (inside_lean * inside_lean * b + outside_lean * outside_lean * a) / (a * b)
        usable = inside * outside * offered[cell] > 0
        scores[cell] = score if usable else np.float32(-1)

    # Floats above zero sort like their bits, and only integer searches vectorise.
    bits = scores.view(np.int32)
    top, best = np.int32(-1), np.int32(len(bits))
    for cell in range(len(bits)):
        top = max(top, bits[cell])
    if top < 0:
        return 0, -1.0
    for cell in range(len(bits)):
        best = min(best, np.int32(cell) if bits[cell] == top else np.int32(len(bits)))
    weight, lean = _weight_and_lean(total)
    unsplit = abs(lean) * (1 + 1e-6) + 1 if by_error else lean * lean / (weight + smoothing)
    return best, scores[best] - unsplit


@inlined
def _range_of(
    cells: Ints, total: int, columns: Columns, column: int, start: int, cell: int
) -> tuple[int, int]:
    """The lowest and highest bin of a cell."""
    bins = columns.bin_counts[column]
    high = (cell - start) % bins
    if cell - start >= bins:
        return (high if columns.second_blocks[column] == SINGLE_BINS else 1), high
    # Where no row was missing, a missing value will follow the heavier side.
    leave_out_missing = (
        columns.is_number[column] and cells[start] == 0 and 2 * (cells[cell] >> 32) < total >> 32
    )
    return int(leave_out_missing), high


@inlined
def _partition(by_row: Bytes, column: int, low: int, span: int, rows: Ints, packed: Ints) -> int:
    """Moves the rows inside the range to the front, without a branch, and counts them."""
    inside = np.uint64(0)
    for position in range(len(rows)):
        row, weight = rows[position], packed[position]
        rows[position], packed[position] = rows[inside], packed[inside]
        rows[inside], packed[inside] = row, weight
        inside += np.uint64(in_range(by_row[np.uint32(row), np.uint64(column)], low, span))
    return np.int64(inside)


@kernel
def grow(columns: Columns, growth: Growth, rows: Ints, packed: Ints, seed: int) -> tuple[Ints, Floats]:
    """The splits, in the form that `routing` describes, and the gain of each."""
    chosen, starts, offered = _lay_out_cells(columns, growth, seed)
    most = min(1 << growth.depth, MOST_LEAVES)
    histograms = np.empty((most, starts[-1]), np.int64)
    scores = np.empty(starts[-1], np.float32)
    smoothing = np.float32(growth.smoothing * UNITS + 1)
    splits, split_gains = np.empty((most - 1, 4), np.int32), np.empty(most - 1)
    leaves = np.zeros((5, most), np.int64)
    firsts, ends, levels, totals, best = leaves[0], leaves[1], leaves[2], leaves[3], leaves[4]
    gains = np.empty(most)
    for weight in packed:
        totals[0] += weight
    ends[0] = len(rows)

    parent = new = 0
    while True:
        gains[parent] = gains[new] = -1.0
        if levels[new] < growth.depth:
            own = slice(firsts[new], ends[new])
            _fill(histograms[new], columns, chosen, starts, rows[own], packed[own])
            if new:
                larger, smaller = histograms[parent], histograms[new]
                for cell in range(len(larger)):
                    larger[cell] -= smaller[cell]
            by_error = growth.last_level_by_error and levels[new] == growth.depth - 1
            for leaf in (parent, new):
                best[leaf], gains[leaf] = _best_cell(
                    histograms[leaf], totals[leaf], offered[levels[leaf]], smoothing, by_error, scores
                )
        parent = 0
        for leaf in range(new + 1):
            if gains[leaf] > gains[parent]:
                parent = leaf
        if gains[parent] < 0 or new == most - 1:
            return splits[:new], split_gains[:new]

        slot = 0
        while starts[slot + 1] <= best[parent]:
            slot += 1
        cells, column = histograms[parent], chosen[slot]
        low, high = _range_of(cells, totals[parent], columns, column, starts[slot], best[parent])
        span, moved = high - low, cells[best[parent]]
        first = middle = firsts[parent]
        end = ends[parent]
        if levels[parent] + 1 < growth.depth:
            middle += _partition(columns.by_row, column, low, span, rows[first:end], packed[first:end])
        new += 1
        if middle - first <= end - middle:
            firsts[new], ends[new], firsts[parent] = first, middle, middle
        else:  # the new leaf is always the smaller: take the rest of the bins, wrapping past 255
            low, span, moved = (high + 1) & 255, 254 - span, totals[parent] - moved
            firsts[new], ends[new], ends[parent] = middle, end, middle
        split = splits[new - 1]
        split[LEAF], split[COLUMN], split[LOW], split[SPAN] = parent, column, low, span
        split_gains[new - 1] = gains[parent] / UNITS
        totals[new], totals[parent] = moved, totals[parent] - moved
        levels[new] = levels[parent] = levels[parent] + 1
