"""Rows as points in a space of few dimensions, for telling which rows are alike."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.encoded import Encoded
from softmargin.features.encoder import Encoder
from softmargin.threads import row_blocks

_MOST_COLUMNS = 64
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


def sources_of_points(encoder: Encoder) -> Ints:
    """For each column of the points, the number of the feature that it comes from."""
    dense = encoder.sources[spread_out(len(encoder.sources), _MOST_COLUMNS)]
    return np.concatenate([dense, np.repeat(encoder.sparse_sources, _COLUMNS_FOR_A_TEXT)])


def points_of(rows: Encoded) -> Matrix:
    """Some of the dense columns, and random projections of the sparse blocks, all standardised."""
    dense = rows.dense[:, spread_out(rows.dense.shape[1], _MOST_COLUMNS)]
    points = np.hstack([dense, *(block.project(_COLUMNS_FOR_A_TEXT) for block in rows.sparse)])
    known = np.ma.masked_invalid(points[spread_out(len(points), _ROWS_FOR_SCALES)].astype(np.float64))
    means, spreads = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    with np.errstate(over="ignore"):
        points -= means.astype(np.float32)
        points /= np.where(spreads > 1e-30, spreads, np.inf).astype(np.float32)
    return np.clip(np.nan_to_num(points, copy=False), -10, 10, out=points)


def rows_by_class(labels: Ints, rows: Ints) -> list[Ints]:
    """These rows, for each class that has enough of them to tell what is usual in it."""
    given = labels[rows]
    return [rows[given == label] for label in np.flatnonzero(np.bincount(given) >= _FEWEST_IN_A_CLASS)]


def usual_shares(classes: list[Ints], shares: list[float]) -> list[float]:
    """For each class, the least share among those about as large or larger.

    Oversampling leaves the largest class alone, so that shows what is usual. A smaller one cannot, since
    fewer rows lie farther apart.
    """
    pairs = list(zip(classes, shares, strict=True))
    return [min(share for rows, share in pairs if len(rows) > 0.7 * len(own)) for own in classes]


def neighbours_of_some(points: Matrix, count: int) -> Neighbours:
    rows = np.arange(len(points))[spread_out(len(points), _ROWS_TRIED)]
    tried, shortlists = points[rows], []
    for block in row_blocks(len(points), 20_000):
        squares = np.einsum("ij,ij->i", points[block], points[block]) - 2 * tried @ points[block].T
        shortlists.append(block.start + np.argpartition(squares, count, axis=1)[:, : count + 1])
    # That was quick, but too rough for the smallest distances.
    places = np.hstack(shortlists)
    distances = np.array(
        [np.linalg.norm(points[near] - one, axis=1) for one, near in zip(tried, places, strict=True)]
    )
    order = np.argsort(distances, axis=1, kind="stable")[:, 1 : count + 1]  # the first is the row itself
    nearest = np.take_along_axis(distances, order, axis=1)
    return Neighbours(rows, np.take_along_axis(places, order, axis=1), np.maximum(nearest, 1e-5))


def join(groups: Ints, pairs: Ints) -> Ints:
    """The groups, with those merged that a pair of rows links. `pairs` is (2, count)."""
    if not pairs.size:
        return groups
    count = int(groups.max()) + 1
    links = sparse.coo_array((np.ones(pairs.shape[1], bool), tuple(groups[pairs])), (count, count))
    return connected_components(links, directed=False)[1][groups]
