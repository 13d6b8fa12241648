"""Where an RBF network starts: centres from k-means, each as wide as the way to its nearest neighbour."""

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import kernel
from softmargin.learners.gaussian.anonymity import widen_small_clusters
from softmargin.learners.gaussian.space import square_distances

ITERATIONS = 3  # descent moves the centres on from there


def start_shape(
    clouds: Floats32, shares: Floats32, distinct: Floats32, seeds: Floats32, floor: float, spread: float
) -> Floats32:
    """A net's shape from the points `seeds`. A centre with no other beyond `floor` is `spread` wide.

    `distinct` is (width, points): the rows without their copies.
    """
    shape = np.zeros((len(seeds), seeds.shape[1] + 1), np.float32)
    shape[:, :-1] = seeds
    rows = clouds.shape[2]
    scratch, owners = np.empty((2, rows), np.float32), np.empty(rows, np.int32)
    for _ in range(ITERATIONS):
        _move_to_means(clouds, shares, shape, np.zeros(shape.shape), scratch, owners)
    widen_small_clusters(distinct, shape, np.empty((3, distinct.shape[1]), np.float32))
    _set_widths(shape, floor, spread)
    return shape


@kernel
def _move_to_means(
    clouds: Floats32, shares: Floats32, shape: Floats32, sums: Floats, scratch: Floats32, owners: Ints
) -> None:
    blocks, width, rows = clouds.shape
    distances, nearest = scratch[0], scratch[1]
    for block in range(blocks):
        for k in range(len(shape)):
            square_distances(shape[k], clouds[block], distances)
            for i in range(rows):
                is_nearer = (k == 0) | (distances[i] < nearest[i])
                nearest[i] = distances[i] if is_nearer else nearest[i]
                owners[i] = k if is_nearer else owners[i]
        for i in range(rows):
            owner, share = np.uint32(owners[i]), np.float64(shares[block, i])
            for axis in range(width):
                sums[owner, axis] += share * clouds[block, axis, i]
            sums[owner, width] += share
    for k in range(len(shape)):
        if sums[k, width] > 0:
            for axis in range(width):
                shape[k, axis] = sums[k, axis] / sums[k, width]


@kernel
def _set_widths(shape: Floats32, floor: float, spread: float) -> None:
    width = shape.shape[1] - 1
    for k in range(len(shape)):
        nearest = np.inf
        for other in range(len(shape)):
            distance = 0.0
            for axis in range(width):
                offset = shape[k, axis] - shape[other, axis]
                distance += offset * offset
            if floor * floor < distance < nearest:
                nearest = distance
        shape[k, width] = np.sqrt(nearest) if nearest < np.inf else spread
