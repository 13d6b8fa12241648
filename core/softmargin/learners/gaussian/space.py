"""Encoded columns as points in a space where distance means something."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints, Matrix
from softmargin.compiled import inlined, kernel
from softmargin.learners.base import require, take_array
from softmargin.learners.sample import Sample

NUMBER = -1
MOST_CATEGORIES = 64  # of one column; rarer ones look like a missing value
FARTHEST = 1e12  # so that a sum of squared differences fits single precision


@dataclass(frozen=True)
class Space:
    """One axis for each number, and one 0/1 axis for each frequent category.

    Numbers are centred, which changes no distance and saves precision, and a missing one lies at the mean.
    Category axes are not standardised: that would turn every row of a rare category into an outlier.
    Extreme values, such as a sentinel of 1e9, set no scale and lie just outside the others.
    """

    sources: Ints  # for each axis, its column of the matrix
    codes: Ints  # the category that it marks, or NUMBER
    means: Floats
    factors: Floats
    limits: Floats = field(default_factory=lambda: np.empty(0))  # how far out each axis goes, if any is cut

    @classmethod
    def fit(cls, sample: Sample, *, scale: bool = True) -> Self:
        axes: list[tuple[int, int, float, float, float]] = []
        for source, levels in enumerate(sample.levels):
            column = sample.matrix[:, source].astype(np.float64)
            known = ~np.isnan(column)
            values, sample_weight = column[known], sample.sample_weight[known]
            if not known.any():
                axes.append((source, NUMBER, 0.0, 0.0, FARTHEST))
            elif levels:
                axes += [
                    (source, code, 0.0, 1.0, FARTHEST) for code in _frequent_codes(values, sample_weight)
                ]
            else:
                axes.append((source, NUMBER, *_scaling(values, sample_weight, scale)))
        sources, codes, means, factors, limits = map(np.array, zip(*axes, strict=True))
        limits = limits if limits.min() < FARTHEST else limits[:0]
        return cls(sources.astype(np.int32), codes.astype(np.int32), means, factors, limits)

    @classmethod
    def example(cls) -> Self:
        return cls(np.zeros(1, np.int32), np.zeros(1, np.int32), np.zeros(1), np.zeros(1))

    @property
    def width(self) -> int:
        return len(self.sources)

    def transform(self, matrix: Matrix) -> Floats32:
        """The rows as finite points, (rows, width)."""
        points = np.empty((len(matrix), len(self.sources)), np.float32)
        _place(matrix, self.sources, self.codes, self.means, self.factors, points)
        return np.clip(points, -self.limits, self.limits, out=points) if len(self.limits) else points

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"space_{name}": array for name, array in vars(self).items() if len(array)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        sources = take_array(arrays, "space_sources", np.int32, None)
        width = len(sources)
        require(0 < width <= MOST_CATEGORIES * len(levels), "a feature space has no axes, or too many")
        require(sources.min() >= 0 and sources.max() < len(levels), "an axis reads a column that is absent")
        return cls(
            sources,
            take_array(arrays, "space_codes", np.int32, width),
            take_array(arrays, "space_means", np.float64, width),
            take_array(arrays, "space_factors", np.float64, width),
            take_array(arrays, "space_limits", np.float64, width)
            if "space_limits" in arrays
            else np.empty(0),
        )


def _frequent_codes(values: Floats, sample_weight: Floats) -> list[int]:
    totals = np.bincount(values.astype(np.intp), sample_weight)
    codes = np.argsort(-totals, kind="stable")[:MOST_CATEGORIES]
    return sorted(codes[totals[codes] > 0].tolist())


def _scaling(values: Floats, sample_weight: Floats, scale: bool) -> tuple[float, float, float]:
    """The mean, the factor and the limit."""
    is_usual = _usual_values(values)
    if is_usual.all() or not sample_weight[is_usual].any():
        return *_mean_and_factor(values, sample_weight, scale), FARTHEST
    mean, factor = _mean_and_factor(values[is_usual], sample_weight[is_usual], scale)
    return mean, factor, min(float(np.ceil(1.5 * np.abs(values[is_usual] - mean).max() * factor)), FARTHEST)


def _usual_values(values: Floats) -> NDArray[np.bool_]:
    """Extremes lie beyond a wide gap from most values, or hundreds of times as far from the median."""
    distances = np.abs(values - np.median(values))
    ordered = np.sort(distances[distances > 0])
    if len(ordered) < 20:
        return np.ones(len(values), bool)
    outer = ordered[len(ordered) * 6 // 10 :]
    before_gaps = outer[:-1][outer[1:] > 20 * outer[:-1]]
    return distances <= before_gaps.min(initial=200 * ordered[len(ordered) * 9 // 10])


def _mean_and_factor(values: Floats, sample_weight: Floats, scale: bool) -> tuple[float, float]:
    shares = sample_weight / sample_weight.sum()
    mean = values[0] + (shares * (values - values[0])).sum()  # exact for a constant column
    deviation = np.sqrt((shares * (values - mean) ** 2).sum())
    if deviation == 0:
        return mean, 0.0
    return mean, 1 / deviation if scale else 1.0


@kernel
def _place(
    matrix: Matrix, sources: Ints, codes: Ints, means: Floats, factors: Floats, points: Floats32
) -> None:
    for row in range(len(matrix)):
        for axis in range(len(sources)):
            value = matrix[row, sources[axis]]
            if codes[axis] == NUMBER:
                position = (value - means[axis]) * factors[axis]
                position = FARTHEST if position > FARTHEST else position
                position = -FARTHEST if position < -FARTHEST else position
                points[row, axis] = position if position == position else 0.0
            else:
                points[row, axis] = 1.0 if value == codes[axis] else 0.0


@inlined
def square_distances(point: Floats32, cloud: Floats32, distances: Floats32) -> None:
    """From one point to each column of `cloud`, which is (width, points) so that the loop vectorises.

    The order of the sum is fixed, so a distance is the same to the bit whichever end is in the cloud.
    """
    width, count = cloud.shape
    for i in range(count):
        distances[i] = 0
    for group in range(width // 4):  # four axes a pass, to load and store the sums less often
        axis = 4 * group
        p0, p1, p2, p3 = point[axis], point[axis + 1], point[axis + 2], point[axis + 3]
        c0, c1, c2, c3 = cloud[axis], cloud[axis + 1], cloud[axis + 2], cloud[axis + 3]
        for i in range(count):
            d0, d1, d2, d3 = c0[i] - p0, c1[i] - p1, c2[i] - p2, c3[i] - p3
            distances[i] = distances[i] + d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3
    for axis in range(width - width % 4, width):
        p0, c0 = point[axis], cloud[axis]
        for i in range(count):
            d0 = c0[i] - p0
            distances[i] += d0 * d0
