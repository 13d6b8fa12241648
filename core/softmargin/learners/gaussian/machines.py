"""Support vector machines as flat arrays: F(x) = intercept + Σ_j a_j exp(−γ ‖x − x_j‖²)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import exp32, fast_kernel, kernel
from softmargin.learners.base import require, take_array
from softmargin.learners.gaussian.scoring import GaussianHypotheses, squash, take_common
from softmargin.learners.gaussian.space import Space, square_distances


@dataclass(frozen=True)
class Machines(GaussianHypotheses):
    """The machines share one pool of support vectors, so a row's distance to each is found once."""

    kind: ClassVar[str] = "svm"

    vectors: Floats32  # (width, vectors)
    starts: Ints  # machine t owns the terms from starts[t] to starts[t + 1]; a constant one owns none
    indices: NDArray[np.uint32]  # each term's vector
    coefficients: Floats32  # each term's a
    gammas: Floats32
    intercepts: Floats32

    def __len__(self) -> int:
        return len(self.gammas)

    def values(self, points: Floats32, weights: Floats) -> Floats32:
        values = np.empty((len(points), len(self)), np.float32)
        _score(
            points,
            self.vectors,
            (self.starts, self.indices, self.coefficients, self.gammas, self.intercepts),
            weights,
            self.is_sign,
            np.empty((2, self.vectors.shape[1]), np.float32),
            values,
        )
        return values

    def cost(self, weights: Floats) -> float:
        terms = int(np.diff(self.starts)[weights != 0].sum())
        return self.vectors.size / 20_000 + terms / 800 + len(self) / 100

    @classmethod
    def example(cls) -> Self:
        zeros: Any = partial(np.zeros, dtype=np.float32)
        starts, indices = np.zeros(2, np.int64), np.zeros(0, np.uint32)
        return cls(Space.example(), False, zeros((1, 1)), starts, indices, zeros(0), zeros(1), zeros(1))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        space, is_sign = take_common(arrays, levels)
        vectors = take_array(arrays, "vectors", np.float32, space.width, None)
        gammas = take_array(arrays, "gammas", np.float32, None)
        intercepts = take_array(arrays, "intercepts", np.float32, len(gammas))
        starts = take_array(arrays, "starts", np.int64, len(gammas) + 1)
        indices = take_array(arrays, "indices", np.uint32, None)
        coefficients = take_array(arrays, "coefficients", np.float32, len(indices))
        in_order = starts[0] == 0 and (starts[1:] >= starts[:-1]).all() and starts[-1] == len(indices)
        require(in_order, "the machines' terms are out of order")
        pool = vectors.shape[1]
        require((np.diff(starts) <= pool).all(), "a machine has more terms than there are support vectors")
        require((indices < pool).all(), "a machine uses a support vector that is absent")
        return cls(space, is_sign, vectors, starts, indices, coefficients, gammas, intercepts)


@kernel
def _score(
    points: Floats32,
    vectors: Floats32,
    machines: tuple[Ints, NDArray[np.uint32], Floats32, Floats32, Floats32],
    weights: Floats,
    is_sign: bool,
    scratch: Floats32,
    values: Floats32,
) -> None:
    starts, indices, coefficients, gammas, intercepts = machines
    distances, picked = scratch[0], scratch[1]
    for row in range(len(points)):
        square_distances(points[row], vectors, distances)
        for t in range(len(weights)):
            if weights[t] != 0:
                own = indices[starts[t] : starts[t + 1]]
                for term in range(len(own)):  # gathered apart, so that the exponentials vectorise
                    picked[term] = distances[own[term]]
                total = _sum_terms(coefficients[starts[t] : starts[t + 1]], gammas[t], picked)
                values[row, t] = squash(total + intercepts[t], is_sign)


@fast_kernel
def _sum_terms(coefficients: Floats32, gamma: np.float32, distances: Floats32) -> np.float32:
    total = np.float32(0)
    for term in range(len(coefficients)):
        total += coefficients[term] * exp32(-gamma * distances[term])
    return total
