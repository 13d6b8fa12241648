"""Which leaf each row reaches.

A tree is a list of splits. All rows start in leaf 0, and split k moves to leaf k + 1 those rows of leaf LEAF
whose bin in COLUMN is from LOW to LOW + SPAN, wrapping past 255. That one test covers thresholds, either side
for missing values, and sets of categories. It works on bytes, so one instruction routes 32 rows.
"""

from typing import Any

import numpy as np

from softmargin.arrays import Bytes, Ints
from softmargin.compiled import inlined

LEAF, COLUMN, LOW, SPAN = range(4)
MOST_LEAVES = 256
ROWS_AT_ONCE = 4096  # few enough for their leaves to stay in the first cache


@inlined
def in_range(bin_number: Any, low: Any, span: Any) -> Any:
    return np.uint8(bin_number - np.uint8(low)) <= np.uint8(span)


@inlined
def route(splits: Ints, binned: Bytes, first_row: int, leaves: Bytes) -> None:
    """Fills `leaves` for as many rows of `binned` (columns, rows), from `first_row` on."""
    first, count = np.uint64(first_row), np.uint64(len(leaves))
    for row in range(count):
        leaves[row] = 0
    for split in range(len(splits)):
        parent, child = np.uint8(splits[split, LEAF]), np.uint8(split + 1)
        column, low, span = np.uint64(splits[split, COLUMN]), splits[split, LOW], splits[split, SPAN]
        for row in range(count):
            moves = (leaves[row] == parent) & in_range(binned[column, first + row], low, span)
            # A child's number is above all before it. Unlike a choice, a maximum needs no masked store.
            leaves[row] = max(leaves[row], np.uint8(child * moves))
