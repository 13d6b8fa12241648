"""Finds rows that were copied with a little noise, as in a class that someone oversampled.

Such a row has neighbours that are nearer than chance allows, and then a gap before the next. A few rows
of each class show whether that is common in it, so a table without near copies pays for no full search.
"""

import numpy as np
from scipy.spatial import KDTree

from softmargin.arrays import Ints, Matrix
from softmargin.validation.points import neighbours_of_some, rows_by_class, usual_shares

_NEIGHBOURS = 200  # the most copies of a row that can be told from a class's own clusters
_GAP = 1.6  # as a ratio of distances
# Real tables have tight clusters too, but about as many in each class, and not for most rows.
_EXCESS, _MOST_ROWS = 0.35, 0.7
_LINKS = 6  # for each row, which is enough to connect its copies


def near_copies(points: Matrix, labels: Ints, rows: Ints) -> Ints:
    """Pairs among these rows, which are distinct, as (2, count)."""
    pairs: list[Ints] = [np.empty((2, 0), np.int64)]
    classes = rows_by_class(labels, rows)
    found = [_share_and_radius(points[own]) for own in classes]
    usual_by_class = usual_shares(classes, [share for share, _ in found])
    for own, (share, radius), usual in zip(classes, found, usual_by_class, strict=True):
        if share >= min(usual + _EXCESS, _MOST_ROWS):
            pairs.append(own[_pairs_within(points[own], radius)])
    return np.hstack(pairs)


def _share_and_radius(points: Matrix) -> tuple[float, float]:
    """The share of the rows that seem to have copies, and the distance within which those lie."""
    distances = neighbours_of_some(points, min(_NEIGHBOURS, len(points) // 8)).distances
    ratios = distances[:, 1:] / distances[:, :-1]
    has_gap = ratios.max(axis=1) >= _GAP
    if has_gap.mean() < _EXCESS / 2:
        return 0, 0
    by_chance = neighbours_of_some(np.random.default_rng(0).permuted(points, axis=0), 1).distances
    copied = np.flatnonzero(has_gap & (distances[:, 0] < np.quantile(by_chance, 0.1) / _GAP))
    if not len(copied):
        return 0, 0
    last = ratios[copied].argmax(axis=1)
    radius = np.median(distances[copied, last] * np.sqrt(ratios[copied, last].clip(max=9)))
    return len(copied) / len(distances), float(radius)


def _pairs_within(points: Matrix, radius: float) -> Ints:
    # The gap allows a search that is only roughly right, which is far quicker in many dimensions.
    _, found = KDTree(points).query(points, _LINKS + 1, eps=0.3, distance_upper_bound=radius)
    rows, places = np.nonzero(found < len(points))
    return np.array([rows, found[rows, places]])
