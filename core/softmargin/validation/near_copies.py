"""Finds rows that were copied with a little noise, as in a class that someone oversampled.

Such a row has neighbours that are nearer than chance allows, and then a gap before the next. A few rows
of each class show whether that is common in it, so a table without near copies pays for no full search.
"""

import numpy as np
from scipy.spatial import KDTree

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.learners.sample import Sample
from softmargin.threads import row_blocks
from softmargin.validation.points import points_of, spread_out

_FEWEST_ROWS = 30
_TRIED = 48  # rows of each class
_NEIGHBOURS = 200  # the most copies of a row that can be told from a class's own clusters
_GAP = 1.7  # as a ratio of distances
_COMMON = 0.3  # as a share of the tried rows
_LINKS = 6  # for each row, which is enough to connect its copies


def near_copies(sample: Sample, rows: Ints) -> Ints:
    """Pairs among these rows, which are distinct, as (2, count)."""
    pairs, labels = [np.empty((2, 0), np.int64)], sample.labels[rows]
    points = points_of(sample.rows)
    for label in np.flatnonzero(np.bincount(labels) >= _FEWEST_ROWS):
        own = rows[labels == label]
        if radius := _radius_of_copies(points[own]):
            pairs.append(own[_pairs_within(points[own], radius)])
    return np.hstack(pairs)


def _radius_of_copies(points: Matrix) -> float:
    """The distance within which rows are copies, or 0 if few rows have any."""
    distances = _nearest(points, min(_NEIGHBOURS, len(points) // 8))
    ratios = distances[:, 1:] / distances[:, :-1]
    has_gap = ratios.max(axis=1) >= _GAP
    if has_gap.mean() < _COMMON:
        return 0
    by_chance = _nearest(np.random.default_rng(0).permuted(points, axis=0), 1)
    copied = np.flatnonzero(has_gap & (distances[:, 0] < np.quantile(by_chance, 0.1) / _GAP))
    if len(copied) < _COMMON * len(distances):
        return 0
    last = ratios[copied].argmax(axis=1)
    return float(np.median(distances[copied, last]) * np.sqrt(np.median(ratios[copied, last]).clip(max=9)))


def _nearest(points: Matrix, count: int) -> Floats:
    """For some of the points, the distances to so many others, the nearest first."""
    tried = points[spread_out(len(points), _TRIED)].astype(np.float64)
    squares = np.empty((len(tried), 0))
    for rows in row_blocks(len(points), 20_000):
        block = points[rows].astype(np.float64)
        squares = np.hstack([squares, (block**2).sum(axis=1) - 2 * tried @ block.T])
        squares = np.partition(squares, count, axis=1)[:, : count + 1]
    squares = np.sort(squares, axis=1)[:, 1:] + (tried**2).sum(axis=1, keepdims=True)
    return np.sqrt(np.maximum(squares, 1e-10))


def _pairs_within(points: Matrix, radius: float) -> Ints:
    # The gap allows a search that is only roughly right, which is far quicker in many dimensions.
    _, found = KDTree(points).query(points, _LINKS + 1, eps=_GAP - 1, distance_upper_bound=radius)
    rows, places = np.nonzero(found < len(points))
    return np.array([rows, found[rows, places]])
