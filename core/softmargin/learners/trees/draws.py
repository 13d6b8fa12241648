"""The random draws that make each tree differ, from a hash of one seed.

A drawn row's weight is a whole number, so that sums and differences of weights are exact. One int64 holds two
sums: the total weight in its high half, and that of the positive rows in its low half.
"""

from typing import Any

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import inlined, kernel

UNITS = 2.0**30  # the weight of a whole draw, with room for rounding in an int32


@inlined
def uniform(seed: Any, counter: Any) -> Any:
    """A number in [0, 1) from a hash. Unlike a generator's, one does not wait for the last."""
    bits = np.uint32((np.uint32(counter) + np.uint32(seed)) * np.uint32(0x9E3779B1))
    bits = np.uint32((bits ^ (bits >> np.uint32(15))) * np.uint32(0x85EBCA6B))
    bits = np.uint32((bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
    return np.float32(np.int32(bits >> np.uint32(8))) * np.float32(2.0**-24)


@kernel
def draw_rows(
    signs: Floats32, weights: Floats, sample_weight: Floats, fraction: float, seed: int
) -> tuple[Ints, Ints]:
    """The rows that choose the splits, and their packed weights.

    Below a half, rows are drawn in proportion to their weight, which loses far less for the same count.
    """
    count = len(weights)
    floor, slope = (fraction, 0.0) if fraction >= 0.5 else (0.0, fraction * count)
    taken = np.empty(count, np.uint8)
    for row in range(count):
        taken[row] = uniform(seed, row) < floor + slope * weights[row]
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
        own = np.uint32(rows[position])
        grain = min(sample_weight[own], 64.0)  # rounding each copy keeps the ties of repeated rows
        units = np.int64(np.rint(np.rint(shares[position] * scale / grain) * grain))
        packed[position] = (units << 32) + units * (signs[own] > 0)
    return rows[:drawn], packed


@kernel
def shuffle_front(items: Ints, count: int, seed: int) -> None:
    for position in range(count):
        other = position + int(uniform(seed, position) * np.float64(len(items) - position))
        items[position], items[other] = items[other], items[position]


@inlined
def weight_and_lean(packed: Any) -> tuple[Any, Any]:
    """Σw and Σwy, from a packed sum."""
    weight, positive = np.int32(packed >> 32), np.int32(packed)
    return np.float32(weight), np.float32(np.int32(positive - np.int32(weight - positive)))
