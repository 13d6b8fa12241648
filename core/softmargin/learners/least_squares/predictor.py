"""A sum of kernels around shared centres, with one hypothesis for each vote column.

    h_k(x) = intercept_k + Σ_j heights_kj · (1 + r_j)·exp(−r_j),    r_j = ‖metric(x) − centre_j‖

That Matérn kernel is far less sensitive to its width than a Gaussian, so two widths cover most tables.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import exp32, fast_kernel, inlined, kernel
from softmargin.learners.base import require, take_array
from softmargin.learners.gaussian.scoring import GaussianHypotheses, squash, take_common
from softmargin.learners.gaussian.space import Space, square_distances


class Metric(NamedTuple):
    """Moves points to where distance tells classes apart: asinh tames long tails, and axes are weighed."""

    medians: Floats32
    sharpness: Floats32
    factors: Floats32
    mixing: Floats32  # (width, width), or (0, width) to leave the axes apart

    def apply(self, points: Floats32) -> Floats32:
        moved = np.empty_like(points)
        _apply_metric(points, *self, moved)
        return moved


@dataclass(frozen=True)
class KernelExpansion(GaussianHypotheses):
    kind: ClassVar[str] = "least_squares"

    metric: Metric
    centres: Floats32  # (width, centres)
    heights: Floats32  # (hypotheses, centres)
    intercepts: Floats32

    def __len__(self) -> int:
        return len(self.intercepts)

    def values(self, points: Floats32, weights: Floats) -> Floats32:
        values = np.empty((len(points), len(self)), np.float32)
        _score(self.metric.apply(points), self.centres, self.heights, self.intercepts, values)
        return values

    def cost(self, weights: Floats) -> float:
        return (
            5
            + (self.metric.mixing.size + self.centres.size + self.heights.size) / 12_000
            + self.centres.shape[1] / 1_000
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return super().arrays() | self.metric._asdict()

    @classmethod
    def example(cls) -> Self:
        zeros: Any = partial(np.zeros, dtype=np.float32)
        metric = Metric(zeros(1), zeros(1), zeros(1), zeros((0, 1)))
        return cls(Space.example(), False, metric, zeros((1, 1)), zeros((1, 1)), zeros(1))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        space, is_sign = take_common(arrays, levels)
        medians, sharpness, factors = (
            take_array(arrays, name, np.float32, space.width) for name in Metric._fields[:3]
        )
        mixing = take_array(arrays, "mixing", np.float32, None, space.width)
        require(len(mixing) in (0, space.width), "the mixing of the axes is not square")
        centres = take_array(arrays, "centres", np.float32, space.width, None)
        heights = take_array(arrays, "heights", np.float32, None, centres.shape[1])
        intercepts = take_array(arrays, "intercepts", np.float32, len(heights))
        return cls(space, is_sign, Metric(medians, sharpness, factors, mixing), centres, heights, intercepts)


@inlined
def matern(square_distance: Any) -> Any:
    distance = np.sqrt(square_distance)
    return (np.float32(1) + distance) * exp32(-distance)


@kernel
def _apply_metric(
    points: Floats32,
    medians: Floats32,
    sharpness: Floats32,
    factors: Floats32,
    mixing: Floats32,
    moved: Floats32,
) -> None:
    weighed = np.empty(len(medians), np.float32)
    for row in range(len(points)):
        for axis in range(len(medians)):
            offset = (points[row, axis] - medians[axis]) * sharpness[axis]
            weighed[axis] = np.arcsinh(offset) * factors[axis] if offset else 0
            moved[row, axis] = 0 if len(mixing) else weighed[axis]
        for source in range(len(mixing)):
            for axis in range(len(medians)):
                moved[row, axis] += weighed[source] * mixing[source, axis]


@kernel
def _score(
    points: Floats32, centres: Floats32, heights: Floats32, intercepts: Floats32, values: Floats32
) -> None:
    similarities = np.empty(centres.shape[1], np.float32)
    for row in range(len(points)):
        square_distances(points[row], centres, similarities)
        for centre in range(len(similarities)):
            similarities[centre] = matern(similarities[centre])
        for column in range(len(heights)):
            values[row, column] = squash(_dot(heights[column], similarities) + intercepts[column], False)


@fast_kernel
def _dot(left: Floats32, right: Floats32) -> np.float32:
    total = np.float32(0)
    for position in range(len(left)):
        total += left[position] * right[position]
    return total
