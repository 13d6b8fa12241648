"""Trees as flat arrays. A batch is routed split by split; a few rows walk down all trees at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Bytes, Floats, Floats32, Ints
from softmargin.compiled import kernel
from softmargin.encoded import Encoded
from softmargin.learners.base import require, take_array
from softmargin.learners.trees.binning import Bins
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
from softmargin.learners.trees.statistics import MOST_COLUMNS, Statistics

_ROWS_WORTH_ROUTING = 128


@dataclass(frozen=True)
class Trees:
    kind: ClassVar[str] = "trees"

    bins: Bins
    splits: Ints  # (splits, 4), as `routing` describes
    starts: Ints  # tree t has splits[starts[t] : starts[t + 1]]
    values: Floats32  # of the leaves; a tree has one more leaf than splits, so its first is at starts[t] + t

    def __len__(self) -> int:
        return len(self.starts) - 1

    def outputs(self, rows: Encoded) -> Floats32:
        return _outputs(self.bins.apply(rows.dense), self.splits, self.starts, self.values)

    def add_votes(self, rows: Encoded, weights: Floats, columns: Ints, votes: Floats) -> None:
        binned = self.bins.apply(rows.dense)
        if len(rows) < _ROWS_WORTH_ROUTING:
            _walk(binned, *self._nodes, self.values, weights, columns, votes)
        else:
            _sweep(binned, self.splits, self.starts, self.values, weights, columns, votes)

    def cost(self, weights: Floats) -> float:
        levels = float(np.log2(np.diff(self.starts) + 1)[weights > 0].sum())
        return 1 + 0.002 * levels + 0.02 * len(self.bins.statistics.columns)

    @cached_property
    def _nodes(self) -> tuple[Ints, Ints, int]:
        return _link_nodes(self.splits, self.starts)

    @classmethod
    def example(cls) -> Self:
        statistics = Statistics(
            np.zeros((1, MOST_COLUMNS), np.int32), np.arange(2), np.zeros((1, 1), np.uint8)
        )
        bins = Bins(np.zeros((1, 64), np.float32), np.zeros(0, np.uint8), np.zeros(1, np.int32), statistics)
        return cls(bins, np.zeros((0, 4), np.int32), np.zeros(2, np.int32), np.zeros(1, np.float32))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {**self.bins.arrays(), "splits": self.splits, "starts": self.starts, "values": self.values}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        bins = Bins.from_arrays(arrays, levels)
        splits = take_array(arrays, "splits", np.int32, None, 4)
        starts = take_array(arrays, "starts", np.int32, None)
        sizes = starts[1:].astype(np.int64) - starts[:-1]
        require(
            len(sizes) and starts[0] == 0 and starts[-1] == len(splits), "the trees do not cover the splits"
        )
        require(sizes.min() >= 0 and sizes.max() < MOST_LEAVES, "a tree has an impossible size")
        position_in_tree = np.arange(len(splits)) - np.repeat(starts[:-1], sizes)
        require(
            (splits >= 0).all()
            and (splits[:, LEAF] <= position_in_tree).all()
            and (splits[:, COLUMN] < bins.width).all()
            and (splits[:, [LOW, SPAN]] < 256).all(),
            "a split points outside its tree or the columns",
        )
        values = take_array(arrays, "values", np.float32, len(splits) + len(sizes))
        require((np.abs(values) <= 1).all(), "a leaf is outside [-1, 1]")
        return cls(bins, splits, starts, values)


@kernel
def _outputs(binned: Bytes, splits: Ints, starts: Ints, values: Floats32) -> Floats32:
    outputs = np.empty((len(starts) - 1, binned.shape[1]), np.float32)
    leaves = np.empty(binned.shape[1], np.uint8)
    for tree in range(len(outputs)):
        route(splits[starts[tree] : starts[tree + 1]], binned, 0, leaves)
        first_leaf = np.uint64(starts[tree] + tree)
        for row in range(len(leaves)):
            outputs[tree, row] = values[first_leaf + leaves[row]]
    return outputs


@kernel
def _sweep(
    binned: Bytes, splits: Ints, starts: Ints, values: Floats32, weights: Floats, columns: Ints, votes: Floats
) -> None:
    weighted = np.empty(MOST_LEAVES)
    for first in range(0, len(votes), ROWS_AT_ONCE):
        leaves = np.empty(min(ROWS_AT_ONCE, len(votes) - first), np.uint8)
        block = votes[first : first + len(leaves)]
        for tree in range(len(weights)):
            if weights[tree] == 0:
                continue
            route(splits[starts[tree] : starts[tree + 1]], binned, first, leaves)
            for leaf in range(starts[tree + 1] - starts[tree] + 1):
                weighted[leaf] = weights[tree] * values[starts[tree] + tree + leaf]
            column = np.uint64(columns[tree])
            for row in range(len(leaves)):
                block[row, column] += weighted[leaves[row]]


_TEST_COLUMN, _TEST_RANGE, _NEXT = 0, 1, 2


@kernel
def _link_nodes(splits: Ints, starts: Ints) -> tuple[Ints, Ints, int]:
    """The same trees as linked nodes, their roots, and the greatest depth.

    The leaves come first, numbered as in `values`, and lead to themselves. A node is its column, its packed
    range, and the next node for a row outside and inside that range.
    """
    trees = len(starts) - 1
    leaves = len(splits) + trees
    nodes = np.zeros((leaves + len(splits), 4), np.uint32)
    roots = np.empty(trees, np.uint32)
    below, heights = np.empty(MOST_LEAVES, np.int64), np.empty(MOST_LEAVES, np.int64)
    depth = 0
    for tree in range(trees):
        for leaf in range(starts[tree + 1] - starts[tree] + 1):
            node = starts[tree] + tree + leaf
            nodes[node, _NEXT] = nodes[node, _NEXT + 1] = below[leaf] = node
            heights[leaf] = 0
        for split in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
            node, stays, moves = leaves + split, splits[split, LEAF], split - starts[tree] + 1
            nodes[node, _TEST_COLUMN] = splits[split, COLUMN]
            nodes[node, _TEST_RANGE] = splits[split, LOW] | splits[split, SPAN] << 8
            nodes[node, _NEXT], nodes[node, _NEXT + 1] = below[stays], below[moves]
            below[stays], heights[stays] = node, 1 + max(heights[stays], heights[moves])
        roots[tree], depth = below[0], max(depth, heights[0])
    return nodes, roots, depth


@kernel
def _walk(
    binned: Bytes,
    nodes: Ints,
    roots: Ints,
    depth: int,
    values: Floats32,
    weights: Floats,
    columns: Ints,
    votes: Floats,
) -> None:
    reached = np.empty(len(roots), np.uint32)
    for row in range(len(votes)):
        for tree in range(len(roots)):
            reached[tree] = roots[tree]
        for _ in range(depth):  # level by level, so that no step waits for the one before
            for tree in range(len(roots)):
                node = reached[tree]
                bounds = nodes[node, _TEST_RANGE]
                inside = in_range(binned[nodes[node, _TEST_COLUMN], row], bounds, bounds >> 8)
                reached[tree] = nodes[node, np.uint64(_NEXT + inside)]
        for tree in range(len(roots)):
            votes[row, np.uint64(columns[tree])] += weights[tree] * values[reached[tree]]
