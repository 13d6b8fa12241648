"""Exact Shapley values of trees, in time proportional to their splits.

A player that is left out sends a row down both sides of its splits, in the shares that the training rows
took. If each player is present with chance t, a leaf adds to the expected vote

    mass · Π_j g_j,    g_j = 1 + t·(p_j − 1)

Its mass is its value times its share of the training rows. p_j is 0 if the row fails one of player j's tests
on the way there, and else 1 over the share of rows that pass them. The Shapley value is the integral over t
of the slope in that player's chance (Owen, 1972). The slope is a polynomial of a degree below the depth, so
Gauss-Legendre quadrature with half as many points is exact. One pass down a tree makes the products at eight
points at once, and one pass up sums them.
"""

from typing import Any, NamedTuple

import numpy as np

from softmargin.arrays import Bytes, Floats, Floats32, Ints
from softmargin.compiled import inlined, kernel
from softmargin.learners.trees.lanes import LANES, load, store
from softmargin.learners.trees.routing import (
    COLUMN,
    LEAF,
    LOW,
    MOST_LEAVES,
    ROWS_AT_ONCE,
    SPAN,
    in_range,
    route,
)

# A player's state on a path: untested, failed by the row, or passed as far as split `state - _PASSED`.
_UNTESTED, _FAILED, _PASSED = 0, 1, 2


class Paths(NamedTuple):
    """Side 0 of a split keeps its leaf, and side 1 is the new one. Edge 1 + 2k + side leaves split k."""

    players: Ints  # of each split
    earlier: Ints  # the nearest edge above it that tests the same player, or 0
    odds: Floats  # (splits, 2): the rows at the split over those on each side
    masses: Floats  # of each leaf
    most_players: int  # on one path


@kernel
def weigh_leaves(binned: Bytes, splits: Ints, starts: Ints, sample_weight: Floats) -> Floats:
    covers = np.zeros(len(splits) + len(starts) - 1)
    for first in range(0, len(sample_weight), ROWS_AT_ONCE):
        weights = sample_weight[first : first + ROWS_AT_ONCE]
        leaves = np.empty(len(weights), np.uint8)
        for tree in range(len(starts) - 1):
            route(splits[starts[tree] : starts[tree + 1]], binned, first, leaves)
            first_leaf = np.uint64(starts[tree] + tree)
            for row in range(len(leaves)):
                covers[first_leaf + leaves[row]] += weights[row]
    return covers


@kernel
def trace_paths(splits: Ints, starts: Ints, values: Floats, covers: Floats32, of_columns: Ints) -> Paths:
    """`of_columns` is the player of each column of bins."""
    players, earlier = np.empty(len(splits), np.uint32), np.empty(len(splits), np.uint16)
    odds, masses, most_players = np.empty((len(splits), 2)), np.empty(len(values)), 1
    into_leaf, into_split = np.empty(MOST_LEAVES, np.int64), np.empty(MOST_LEAVES, np.int64)
    met, below = np.empty(MOST_LEAVES, np.int64), np.empty(MOST_LEAVES)
    for tree in range(len(starts) - 1):
        first, count = starts[tree], starts[tree + 1] - starts[tree]
        into_leaf[0] = 0
        for k in range(count):
            leaf, players[first + k] = splits[first + k, LEAF], of_columns[splits[first + k, COLUMN]]
            edge = into_split[k] = into_leaf[leaf]
            met_above = met[(edge - 1) // 2] if edge else 0
            while edge and players[first + (edge - 1) // 2] != players[first + k]:
                edge = into_split[(edge - 1) // 2]
            earlier[first + k], met[k] = edge, met_above + (edge == 0)
            into_leaf[leaf], into_leaf[k + 1] = 1 + 2 * k, 2 + 2 * k
            most_players = max(most_players, met[k])
        for leaf in range(count + 1):
            below[leaf] = covers[first + tree + leaf]
        for k in range(count - 1, -1, -1):
            leaf = splits[first + k, LEAF]
            both = below[leaf] + below[k + 1]
            odds[first + k, 0], odds[first + k, 1], below[leaf] = (
                both / below[leaf],
                both / below[k + 1],
                both,
            )
        for leaf in range(first + tree, first + tree + count + 1):
            masses[leaf] = values[leaf] * covers[leaf] / below[0]
    return Paths(players, earlier, odds, masses, most_players)


@kernel
def add_shapley_values(
    by_row: Bytes,
    splits: Ints,
    starts: Ints,
    columns: Ints,
    paths: Paths,
    quadrature: Floats,
    wanted: Ints,
    found: Floats,
) -> None:
    """`quadrature` is LANES points and their weights. `found` is (rows, players, LANES), a term for each."""
    players, earlier, odds, masses, _ = paths
    flows = np.empty((MOST_LEAVES, LANES))  # for each leaf so far: going down its product, going up its sum
    states, sides = np.zeros(2 * MOST_LEAVES, np.uint16), np.empty(MOST_LEAVES, np.uint8)
    ratios, inverses = np.empty(_PASSED + MOST_LEAVES), np.empty((_PASSED + MOST_LEAVES, LANES))  # p and 1/g
    present = load(quadrature, 0)
    absent, failed_slope = 1 - present, 1 / (present - 1)
    ratios[_UNTESTED], inverses[_UNTESTED], ratios[_FAILED] = 1, 1, 0
    store(inverses, _FAILED, 1 / absent)

    for tree in range(len(columns)):
        first, count = starts[tree], starts[tree + 1] - starts[tree]
        for row in range(len(by_row)):
            if wanted[row] != columns[tree]:
                continue
            store(flows, 0, load(quadrature, 1))
            for k in range(count):
                split, own = np.uint64(first + k), np.uint64(_PASSED + k)
                leaf, before = np.uint64(splits[split, LEAF]), states[earlier[split]]
                value = by_row[row, np.uint64(splits[split, COLUMN])]
                side = sides[k] = np.uint8(in_range(value, splits[split, LOW], splits[split, SPAN]))
                states[np.uint64(1 + 2 * k + side)], states[np.uint64(2 + 2 * k - side)] = own, _FAILED
                ratio = ratios[own] = ratios[before] * odds[split, side]
                without, factor = load(flows, leaf) * load(inverses, before), absent + present * ratio
                taken, other = _sides(leaf, k, side)
                store(inverses, own, 1 / factor)
                store(flows, taken, without * factor)
                store(flows, other, without * absent)
            for end in range(count + 1):
                store(flows, end, load(flows, end) * masses[np.uint64(first + tree + end)])
            for k in range(count - 1, -1, -1):
                split, own = np.uint64(first + k), np.uint64(_PASSED + k)
                leaf, before = np.uint64(splits[split, LEAF]), states[earlier[split]]
                taken, other = _sides(leaf, k, sides[k])
                passed, failed = load(flows, taken), load(flows, other)
                store(flows, leaf, passed + failed)
                slopes = passed * load(inverses, own) * (ratios[own] - 1) + failed * failed_slope
                # These leaves are credited at the player's earlier test too, by a slope that this replaces.
                replaced = (passed + failed) * load(inverses, before) * (ratios[before] - 1)
                place = row * found.shape[1] + players[split]
                store(found, place, load(found, place) + (slopes - replaced))


@inlined
def _sides(leaf: Any, split: int, side: Any) -> tuple[Any, Any]:
    """The leaf that the row takes at a split, and the other, with no branch to mispredict."""
    new = np.uint64(split + 1)
    step = (new - leaf) * side
    return leaf + step, new - step
