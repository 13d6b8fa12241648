"""Centres that give no training row away: each is the mean of five different rows, or more."""

import numpy as np

from softmargin.arrays import Floats32, Ints
from softmargin.compiled import kernel
from softmargin.learners.gaussian.space import square_distances

GROUP = 5


def distinct_rows(points: Floats32) -> Ints:
    """The first of each set of equal points, in order. The mean of a row's copies would be that row."""
    points = np.ascontiguousarray(points + np.float32(0))  # which makes −0 equal to 0
    return np.sort(np.unique(points.view(f"V{points[0].nbytes}"), return_index=True)[1])


def group_means(points: Floats32, labels: Ints, most: int) -> Floats32:
    """Up to `most` centres, each of an early point and its nearest neighbours of the same label.

    No point is in two groups, as the difference of two means would then tell much about the other points.
    """
    rows = distinct_rows(points)[: 2 * GROUP * most]
    centres = np.zeros((min(len(rows) // GROUP, most) or 1, points.shape[1]), np.float32)
    if len(rows) >= GROUP:
        cloud = np.ascontiguousarray(points[rows].T)
        _group(
            points[rows], cloud, labels[rows].astype(np.int32), np.empty((2, len(rows)), np.float32), centres
        )
    return centres


@kernel
def widen_small_clusters(cloud: Floats32, centres: Floats32, scratch: Floats32) -> None:
    """Moves each centre that too few of the distinct points are nearest to. `cloud` is (width, points)."""
    width, count = cloud.shape
    distances, nearest, owners = scratch[0], scratch[1], scratch[2]
    for k in range(len(centres)):
        square_distances(centres[k], cloud, distances)
        for i in range(count):
            is_nearer = (k == 0) | (distances[i] < nearest[i])
            nearest[i] = distances[i] if is_nearer else nearest[i]
            owners[i] = k if is_nearer else owners[i]
    for k in range(len(centres)):
        owned = 0
        for i in range(count):
            owned += owners[i] == k
        if owned < GROUP <= count:
            square_distances(centres[k], cloud, distances)
            _average_nearest(cloud, distances, centres[k, :width])


@kernel
def _group(points: Floats32, cloud: Floats32, labels: Ints, scratch: Floats32, centres: Floats32) -> None:
    distances, taken = scratch[0], scratch[1]
    taken[:] = 0
    seed = 0
    for centre in centres:
        while taken[seed]:
            seed += 1
        square_distances(points[seed], cloud, distances)
        for i in range(len(labels)):
            # Another label's points come after all of the seed's own, and in their order too.
            near = distances[i] / (1 + distances[i])
            distances[i] = near + np.float32(2) * (labels[i] != labels[seed]) + taken[i]
        _average_nearest(cloud, distances, centre)
        for i in range(len(labels)):
            taken[i] = np.inf if distances[i] == np.inf else 0


@kernel
def _average_nearest(cloud: Floats32, distances: Floats32, centre: Floats32) -> None:
    """Sets the distances of the points that it takes to infinity."""
    centre[:] = 0
    for _ in range(GROUP):
        nearest, least = 0, np.inf
        for i in range(len(distances)):
            if distances[i] < least:
                nearest, least = i, distances[i]
        distances[nearest] = np.inf
        for axis in range(len(centre)):
            centre[axis] += cloud[axis, nearest] / GROUP
