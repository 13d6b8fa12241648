"""Histograms of a leaf's rows, and the best split that one offers.

A histogram has a *cell* for each possible split, with the packed weight of the rows inside that split's
range of bins. So one flat loop scores every split of every column.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Bytes, Floats32, Ints
from softmargin.compiled import inlined, kernel
from softmargin.learners.trees.draws import shuffle_front, uniform, weight_and_lean

# Besides "up to this bin", a column may offer a second block of cells.
NO_MORE, WITHOUT_MISSING, SINGLE_BINS = 0, 1, 2


class Columns(NamedTuple):
    by_row: Bytes  # (rows, columns)
    bin_counts: Ints
    second_blocks: Ints
    is_number: NDArray[np.bool_]


class Growth(NamedTuple):
    depth: int
    columns_in_tree: int
    columns_in_level: int
    threshold_fraction: float
    smoothing: float  # added to the weight of each leaf, as a share of the whole
    last_level_by_error: bool  # ±1 leaves gain from a split only if one of them changes sign


@kernel
def lay_out_cells(columns: Columns, growth: Growth, seed: int) -> tuple[Ints, Ints, Floats32]:
    """The tree's columns, the first cell of each, and for each level 1 on the cells that it may choose."""
    order = np.arange(len(columns.bin_counts))
    if growth.columns_in_tree < len(order):
        shuffle_front(order, growth.columns_in_tree, seed)
    chosen = order[: growth.columns_in_tree]
    starts = np.zeros(len(chosen) + 1, np.int64)
    for slot, column in enumerate(chosen):
        blocks = 1 if columns.second_blocks[column] == NO_MORE else 2
        starts[slot + 1] = starts[slot] + blocks * columns.bin_counts[column]

    offered = np.zeros((growth.depth, starts[-1]), np.float32)
    slots = np.arange(len(chosen))
    for level in range(growth.depth):
        level_seed = seed + ((level + 1) << 24)
        shuffle_front(slots, growth.columns_in_level, level_seed)
        for slot in slots[: growth.columns_in_level]:
            # Even a column of two values keeps a fair chance.
            fraction = max(growth.threshold_fraction, 1 / max(columns.bin_counts[chosen[slot]] - 2, 1))
            for cell in range(np.uint64(starts[slot]), np.uint64(starts[slot + 1])):
                offered[level, cell] = uniform(level_seed + (1 << 23), cell) < fraction
    return chosen, starts, offered


@inlined
def fill(cells: Ints, columns: Columns, chosen: Ints, starts: Ints, rows: Ints, packed: Ints) -> None:
    """Counts the rows into their bins, and then turns each column's bins into its cells."""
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


@kernel
def best_cell(
    cells: Ints, total: int, offered: Floats32, smoothing: Any, by_error: bool, scores: Floats32
) -> tuple[int, float]:
    """The first best split and its gain, which is negative if there is none to make."""
    weight, lean = weight_and_lean(total)
    if abs(lean) == weight:  # one class only
        return 0, -1.0
    for cell in range(len(cells)):
        inside, inside_lean = weight_and_lean(cells[cell])
        outside, outside_lean = weight_and_lean(total - cells[cell])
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
    unsplit = abs(lean) * (1 + 1e-6) + 1 if by_error else lean * lean / (weight + smoothing)
    return int(best), scores[best] - unsplit


@inlined
def range_of(
    cell: int, cells: Ints, total: int, columns: Columns, chosen: Ints, starts: Ints
) -> tuple[int, int, int]:
    """A cell's column, and its lowest and highest bin."""
    slot = 0
    while starts[slot + 1] <= cell:
        slot += 1
    column, place = chosen[slot], cell - starts[slot]
    high = place % columns.bin_counts[column]
    if place > high:
        return column, (high if columns.second_blocks[column] == SINGLE_BINS else 1), high
    # Where no row was missing, a missing value will follow the heavier side.
    none_missing = columns.is_number[column] and cells[starts[slot]] == 0
    return column, int(none_missing and 2 * (cells[cell] >> 32) < total >> 32), high
