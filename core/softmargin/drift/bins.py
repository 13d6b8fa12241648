"""The bins in which a signal is counted. A signal is a feature's value, or one number that describes a text.

Bin 0 is for missing and unseen values. Any other value's bin is 1 plus the count of edges below it.
"""

import math

import numpy as np

from softmargin.arrays import Floats32, Ints, Matrix
from softmargin.compiled import kernel
from softmargin.features.feature import LARGEST, rounded

EDGES = 32  # for each signal, padded with the largest float
BINS = EDGES + 2

# Finer in the tails, where a change of unit shows in a column that is mostly zero.
_QUANTILES = np.array([0.5, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99.5]) / 100
_FEWEST_ROWS = 10  # in a bin, so that no edge tells of one row
_FEWEST_ROWS_APART = 20  # of a category; among rarer ones, which look common is luck
_ROWS_AT_ONCE = 512


def number_edges(values: Floats32, bounds: tuple[float, float] | None = None) -> list[float]:
    """Halfway between neighbours at some quantiles. Values past the `bounds` get bins of their own."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    up_to, total = np.cumsum(counts), counts.sum()
    places = np.searchsorted(up_to, _QUANTILES * total) if total else np.empty(0, np.int64)
    is_common = counts[places] >= max(_FEWEST_ROWS, total / 20)  # such a value has a bin to itself
    edges, binned = [], 0
    for place in np.union1d(places, places[is_common & (places > 0)] - 1):
        if min(up_to[place] - binned, total - up_to[place]) >= _FEWEST_ROWS:
            low, high = distinct[place : place + 2]
            edges.append(float(middle if (middle := low / 2 + high / 2) < high else low))
            binned = up_to[place]
    if bounds:
        lowest, highest = np.clip(bounds, -LARGEST, LARGEST).astype(np.float32)
        edges += [float(np.nextafter(lowest, np.float32(-LARGEST))), float(highest)]
    return sorted(edges)[:EDGES]


def time_edges(values: Floats32) -> list[float]:
    """Time moves on, so later is as expected. Only what is well before training stands apart."""
    present = values[~np.isnan(values)].astype(np.float64)
    if not len(present):
        return []
    span = float(np.ptp(present))
    return [max(rounded(present.min() - span / 10, span, math.floor), -LARGEST)]


def category_edges(counts: Ints) -> list[float]:
    """From each code's rows, the commonest first. Rare categories share the last bin."""
    common = counts[counts >= _FEWEST_ROWS_APART]
    lasts = np.arange(len(common))
    if len(common) > EDGES:
        lasts = np.unique(np.searchsorted(np.cumsum(common), np.linspace(0, common.sum(), EDGES + 1)[1:]))
    return (lasts + 0.5).tolist()


def padded(edges: list[float]) -> Floats32:
    return np.array(edges + [LARGEST] * (EDGES - len(edges)), np.float32)


@kernel
def count_bins(matrix: Matrix, columns: Ints, least: Floats32, edges: Floats32, counts: Ints) -> None:
    """Signal s is column columns[s] of the matrix, and has entry s of the other arrays.

    Counting the values above each edge vectorises, and is five times as fast as finding each value's bin.
    """
    buffer = np.empty(_ROWS_AT_ONCE, np.float32)
    for first in range(0, len(matrix), _ROWS_AT_ONCE):
        block = matrix[first : first + _ROWS_AT_ONCE]
        for signal in range(len(columns)):
            column, lowest, present = np.uint32(columns[signal]), least[signal], 0
            for row in range(len(block)):
                buffer[row] = block[row, column]
                present += buffer[row] >= lowest
            counts[signal, 0] += len(block) - present
            counts[signal, 1] += present
            for place in range(EDGES):
                edge, above = edges[signal, place], np.int32(0)
                if edge == LARGEST:
                    break
                for row in range(len(block)):
                    above = np.int32(above + np.int32(buffer[row] > edge))
                counts[signal, place + 1] -= above
                counts[signal, place + 2] += above
