"""RBF networks as flat arrays: F(x) = Σ_k v_k exp(−γ_k ‖x − m_k‖²), with γ = 1 / (2σ²)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import exp32, kernel
from softmargin.learners.base import require, take_array
from softmargin.learners.gaussian.scoring import GaussianHypotheses, squash, take_common
from softmargin.learners.gaussian.space import Space, square_distances


@dataclass(frozen=True)
class Nets(GaussianHypotheses):
    """The net is the last index of every array, so that even one row fills the processor's vectors."""

    kind: ClassVar[str] = "rbf"

    centers: Floats32  # m, (centres, width, nets)
    gammas: Floats32  # (centres, nets)
    heights: Floats32  # v, (centres, nets)

    def __len__(self) -> int:
        return self.centers.shape[2]

    def values(self, points: Floats32, weights: Floats) -> Floats32:
        values = np.zeros((len(points), len(self)), np.float32)
        distances = np.empty(len(self), np.float32)
        _score(points, self.centers, self.gammas, self.heights, self.is_sign, distances, values)
        return values

    def cost(self, weights: Floats) -> float:
        return self.heights.size * (self.space.width + 20) / 25_000

    @classmethod
    def example(cls) -> Self:
        zeros: Any = partial(np.zeros, dtype=np.float32)
        return cls(Space.example(), False, zeros((1, 1, 1)), zeros((1, 1)), zeros((1, 1)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        space, is_sign = take_common(arrays, levels)
        centers = take_array(arrays, "centers", np.float32, None, space.width, None)
        count, _, nets = centers.shape
        require(count > 0, "a network has no centres")
        gammas = take_array(arrays, "gammas", np.float32, count, nets)
        return cls(space, is_sign, centers, gammas, take_array(arrays, "heights", np.float32, count, nets))


@kernel
def _score(
    points: Floats32,
    centers: Floats32,
    gammas: Floats32,
    heights: Floats32,
    is_sign: bool,
    distances: Floats32,
    values: Floats32,
) -> None:
    for k in range(len(centers)):
        cloud = centers[k]
        for row in range(len(points)):
            square_distances(points[row], cloud, distances)
            for net in range(len(distances)):
                values[row, net] += heights[k, net] * exp32(-gammas[k, net] * distances[net])
    for row in range(len(points)):
        for net in range(len(distances)):
            values[row, net] = squash(values[row, net], is_sign)
