"""The error of an RBF network, E = ½ Σ w_i (y_i − F(x_i))² + ½ λ ‖v‖², and its gradient.

A net's *shape* is (centres, width + 1): each row is a centre m followed by its σ. The heights v follow
from the shape. Rows come in blocks that fit the cache, as the last index, so every inner loop vectorises.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32
from softmargin.compiled import exp32, fast_kernel, inlined, kernel
from softmargin.learners.gaussian.space import square_distances

LONGEST_BLOCK = 512
LANES = 32  # a block's length is a multiple of this, so that no loop has a scalar remainder
NEGLIGIBLE = 1e-18  # products of smaller numbers turn subnormal, which some processors make very slow
SMALLEST_PIVOT = 1e-6  # as a share of its diagonal entry: below this lies single precision's rounding


class Problem(NamedTuple):
    clouds: Floats32  # (blocks, width, rows)
    signs: Floats32  # (blocks, rows)
    weights: Floats32  # (blocks, rows); zero for padding
    ridge: float
    floor: float  # on σ: duplicate rows make centres coincide


class Fit(NamedTuple):
    """What `evaluate` found for the last shape that it was given."""

    gammas: Floats32
    bumps: Floats32  # g_k(x_i), (blocks, centres, rows)
    system: Floats  # the lower triangle of GᵀWG, over one more row for GᵀWy
    heights: Floats32
    outputs: Floats32  # F(x_i), (blocks, rows)
    scratch: Floats32  # (rows,)

    @classmethod
    def allocate(cls, problem: Problem, centers: int) -> "Fit":
        blocks, rows = problem.signs.shape
        return cls(
            np.empty(centers, np.float32),
            np.empty((blocks, centers, rows), np.float32),
            np.empty((centers + 1, centers)),
            np.empty(centers, np.float32),
            np.empty((blocks, rows), np.float32),
            np.empty(rows, np.float32),
        )


def in_blocks(array: NDArray[Any]) -> Floats32:
    """From (rows, …) to (blocks, …, rows of a block), padded with zeros."""
    blocks = -(-len(array) // LONGEST_BLOCK)
    rows = -(-len(array) // (blocks * LANES)) * LANES
    padded = np.zeros((blocks * rows, *array.shape[1:]), np.float32)
    padded[: len(array)] = array
    return np.ascontiguousarray(padded.reshape(blocks, rows, *array.shape[1:]).swapaxes(1, -1))


@kernel
def evaluate(problem: Problem, shape: Floats32, fit: Fit) -> float:
    """E at the best heights for this shape, v = (GᵀWG + λI)⁻¹ GᵀWy."""
    gammas, bumps, system, heights, outputs, scratch = fit
    for k in range(len(shape)):
        gammas[k] = 0.5 / np.float64(shape[k, -1]) ** 2
        for j in range(k, len(system)):
            system[j, k] = 0.0
    for block in range(len(bumps)):
        _activate(problem.clouds[block], shape, gammas, bumps[block])
        _add_products(bumps[block], problem.signs[block], problem.weights[block], scratch, system)
    _solve(system, problem.ridge, heights)
    twice = 0.0
    for k in range(len(shape)):
        twice += problem.ridge * heights[k] * heights[k]
    for block in range(len(bumps)):
        _combine(bumps[block], heights, outputs[block])
        twice += _squared_error(outputs[block], problem.signs[block], problem.weights[block])
    return twice / 2


@fast_kernel
def differentiate(problem: Problem, shape: Floats32, fit: Fit, gradient: Floats) -> None:
    """At the shape last evaluated. E is least in v there, so the change of v adds nothing. With e = w(F − y):

    ∂E/∂m_k = v_k Σ_i e_i g_k(x_i) (x_i − m_k) / σ_k²
    ∂E/∂σ_k = v_k Σ_i e_i g_k(x_i) ‖x_i − m_k‖² / σ_k³
    """
    clouds, signs, weights = problem.clouds, problem.signs, problem.weights
    bumps, outputs, pulls = fit.bumps, fit.outputs, fit.scratch
    blocks, width, rows = clouds.shape
    for k in range(len(shape)):
        for axis in range(width + 1):
            gradient[k, axis] = 0.0
    for block in range(blocks):
        for k in range(len(shape)):
            sigma = np.float64(shape[k, width])
            factor = fit.heights[k] / (sigma * sigma)
            for i in range(rows):
                error = weights[block, i] * (outputs[block, i] - signs[block, i])
                pulls[i] = _flushed(error * bumps[block, k, i])
            outward = np.float32(0)
            for axis in range(width):
                center, along = shape[k, axis], np.float32(0)
                for i in range(rows):
                    offset = clouds[block, axis, i] - center
                    along += pulls[i] * offset
                    outward += pulls[i] * offset * offset
                gradient[k, axis] += factor * along
            gradient[k, width] += factor * outward / sigma


@inlined
def _flushed(value: Any) -> Any:
    return value if abs(value) > np.float32(NEGLIGIBLE) else np.float32(0)


@kernel
def _activate(cloud: Floats32, shape: Floats32, gammas: Floats32, bumps: Floats32) -> None:
    for k in range(len(shape)):
        gamma, bump = gammas[k], bumps[k]
        square_distances(shape[k], cloud, bump)
        for i in range(len(bump)):
            bump[i] = exp32(-gamma * bump[i])


@fast_kernel
def _add_products(
    bumps: Floats32, signs: Floats32, weights: Floats32, weighted: Floats32, system: Floats
) -> None:
    count, rows = bumps.shape
    for k in range(count):
        total = np.float32(0)
        for i in range(rows):
            weighted[i] = _flushed(weights[i] * bumps[k, i])
            total += weighted[i] * signs[i]
        system[count, k] += total
        for j in range(k + 1):
            total = np.float32(0)
            for i in range(rows):
                total += weighted[i] * bumps[j, i]
            system[k, j] += total


@kernel
def _solve(system: Floats, ridge: float, heights: Floats32) -> None:
    """Cholesky's method in place. Factoring the last row along with the rest is the forward substitution."""
    count = len(heights)
    for k in range(count):
        smallest = SMALLEST_PIVOT * system[k, k] + NEGLIGIBLE
        system[k, k] += ridge if ridge > smallest else smallest
        for row in range(k, count + 1):
            value = system[row, k]
            for j in range(k):
                value -= system[row, j] * system[k, j]
            if row > k:
                system[row, k] = value / system[k, k]
            else:  # a bump that the earlier ones already span gets a height of zero
                system[k, k] = np.sqrt(value) if value > smallest / 2 else np.inf
    for k in range(count - 1, -1, -1):
        for row in range(k + 1, count):
            system[count, k] -= system[row, k] * system[count, row]
        system[count, k] /= system[k, k]
        heights[k] = system[count, k]


@kernel
def _combine(bumps: Floats32, heights: Floats32, outputs: Floats32) -> None:
    """Sums in the order that packed nets do, so that both give the same bits."""
    for i in range(len(outputs)):
        outputs[i] = 0
    for k in range(len(heights)):
        height = heights[k]
        for i in range(len(outputs)):
            outputs[i] += height * bumps[k, i]


@fast_kernel
def _squared_error(outputs: Floats32, signs: Floats32, weights: Floats32) -> float:
    total = np.float32(0)
    for i in range(len(outputs)):
        total += weights[i] * (outputs[i] - signs[i]) * (outputs[i] - signs[i])
    return float(total)
