"""Rows as points in a space of few dimensions, for telling which rows are alike."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.encoded import Encoded, SparseBlock
from softmargin.threads import row_blocks

_MOST_COLUMNS = 48
_COLUMNS_FOR_A_TEXT = 16
_ROWS_FOR_SCALES = 5000
_FEWEST_IN_A_CLASS = 30
_ROWS_TRIED = 48


class Neighbours(NamedTuple):
    rows: Ints
    neighbours: Ints  # (rows, count), the nearest first
    distances: Floats


def spread_out(count: int, most: int) -> slice:
    """At most `most` evenly spaced places among `count`."""
    return slice(None, None, max(-(-count // most), 1))


def columns_in_points(width: int) -> Ints:
    """Which of so many dense columns a point begins with."""
    return np.arange(width)[spread_out(width, _MOST_COLUMNS)]


def points_of(rows: Encoded) -> Matrix:
    """Some of the dense columns, and random projections of the sparse blocks, all standardised."""
    dense = rows.dense.take(columns_in_points(rows.dense.shape[1]), axis=1)
    points = np.hstack([dense, *(project(block, _COLUMNS_FOR_A_TEXT) for block in rows.sparse)])
    known = np.ma.masked_invalid(points[spread_out(len(points), _ROWS_FOR_SCALES)].astype(np.float64))
    means, spreads = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    with np.errstate(over="ignore"):
        points -= means.astype(np.float32)
        points /= np.where(spreads > 1e-30, spreads, np.inf).astype(np.float32)
    return np.clip(np.nan_to_num(points, copy=False), -10, 10, out=points)


def project(block: SparseBlock, columns: int) -> Matrix:
    """A random projection, which keeps the distances between rows about as they are."""
    width = int(block.indices.max(initial=0)) + 1
    directions = np.random.default_rng(0).standard_normal((width, columns), np.float32)
    return sparse.csr_array((block.values, block.indices, block.starts), (len(block), width)) @ directions


def rows_by_class(labels: Ints, rows: Ints) -> list[Ints]:
    """These rows, for each class that has enough of them to tell what is usual in it."""
    given = labels[rows]
    return [rows[given == label] for label in np.flatnonzero(np.bincount(given) >= _FEWEST_IN_A_CLASS)]


def neighbours_of_some(points: Matrix, count: int) -> Neighbours:
    rows = np.arange(len(points))[spread_out(len(points), _ROWS_TRIED)]
    tried = points[rows].astype(np.float64)
    squares, places = np.empty((len(rows), 0)), np.empty((len(rows), 0), np.int64)
    for block in row_blocks(len(points), 20_000):
        others = points[block].astype(np.float64)
        new = (others**2).sum(axis=1) - 2 * tried @ others.T
        nearest = np.argpartition(new, count, axis=1)[:, : count + 1]
        squares = np.hstack([squares, np.take_along_axis(new, nearest, axis=1)])
        places = np.hstack([places, nearest + block.start])
    order = np.argsort(squares, axis=1, kind="stable")[:, 1 : count + 1]  # the first is the row itself
    squares = np.take_along_axis(squares, order, axis=1) + (tried**2).sum(axis=1, keepdims=True)
    return Neighbours(rows, np.take_along_axis(places, order, axis=1), np.sqrt(np.maximum(squares, 1e-10)))


def join(groups: Ints, pairs: Ints) -> Ints:
    """The groups, with those merged that a pair of rows links. `pairs` is (2, count)."""
    if not pairs.size:
        return groups
    count = int(groups.max()) + 1
    links = sparse.coo_array((np.ones(pairs.shape[1], bool), tuple(groups[pairs])), (count, count))
    return connected_components(links, directed=False)[1][groups]
