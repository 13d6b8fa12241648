"""Fits bumps to labels of ±1 by ridge regression, all classes at once.

Squared loss suits wrong labels: flipping a share of them at random shrinks the best fit, and moves no boundary.
A kernel treats all axes alike, which is its weakness on tables. So a pilot fit comes first, and the mean outer
product of its gradients becomes the metric: directions in which the fit does not change stop counting.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from core.arrays import Floats, Floats32, Ints
from core.compiled import kernel
from core.learners.base import Sample
from core.learners.gaussian.space import NUMBER, Space
from core.learners.least_squares.predictor import Bumps, Lens, bump
from core.threads import row_blocks

_MOST_ROWS = 24_000
_MOST_CENTRES = 2000  # up to here every row is a centre, which is also the quickest to solve
_SAMPLED_CENTRES = 1200
_MOST_COORDINATES = 400_000  # centres × width, which sets the time to score a row
_WIDEST_MIXING = 256
_PILOT_ROWS, _PILOT_SHARPNESS, _PILOT_RIDGE = 3000, 1.0, 0.5
_GRADIENT_ROWS = 400
_HEADROOM = 1.5  # a fit overshoots ±1, and clipping it there would lose the order of the surest rows

Solver = Callable[[float], Floats32]


class LeastSquaresLearner:
    """Fits of one learner share its pilot, and consecutive fits of one shape share their kernel matrix."""

    def __init__(self, sample: Sample, signs: Floats32, random: np.random.Generator) -> None:
        """`signs` is (rows, vote columns)."""
        rows, weights = _draw(sample, random)
        drawn = Sample(sample.matrix[rows], sample.levels, sample.labels[rows], weights, sample.classes)
        self._space = Space.fit(drawn)
        points = self._space.transform(drawn.matrix)
        self._plain_lens = _plain_lens(points, self._space.codes == NUMBER)
        self._points, self._weights = self._plain_lens.apply(points), weights
        self._means = np.average(signs[rows], axis=0, weights=weights).astype(np.float32)
        self._targets = signs[rows] - self._means
        self._last: tuple[tuple[str, float], Lens, Floats32, Solver] | None = None

    def fit(self, *, metric: str, sharpness: float, ridge: float) -> Bumps:
        """`sharpness` is the mean squared distance between rows, in kernel widths."""
        if self._last is None or self._last[0] != (metric, sharpness):
            lens, points = self._look_through(metric, sharpness)
            self._last = (metric, sharpness), lens, *self._prepare(points)
        _, lens, centres, solve = self._last
        heights = np.ascontiguousarray(solve(ridge).T / _HEADROOM, np.float32)
        return Bumps(
            self._space, False, lens, np.ascontiguousarray(centres.T), heights, self._means / _HEADROOM
        )

    def _look_through(self, metric: str, sharpness: float) -> tuple[Lens, Floats32]:
        lens, points = self._plain_lens, self._points
        stretch = np.ones(points.shape[1], np.float32)
        if metric == "full" and points.shape[1] <= _WIDEST_MIXING:
            strengths, directions = np.linalg.eigh(self._gradients.T @ self._gradients)
            mixing = np.ascontiguousarray(directions * np.sqrt(strengths.clip(0)))
            lens, points = lens._replace(mixing=mixing), points @ mixing
        elif metric != "plain":
            stretch = np.linalg.norm(self._gradients, axis=0)
        stretch *= np.sqrt(sharpness / (2 * (points.var(axis=0) * stretch**2).sum() + 1e-20))
        return lens._replace(factors=lens.factors * stretch), points * stretch

    @cached_property
    def _gradients(self) -> Floats32:
        """Of the pilot fit, at some rows, for each vote column: (many, width), of no particular scale."""
        points = self._look_through("plain", _PILOT_SHARPNESS)[1][:_PILOT_ROWS]
        centres, solve = self._prepare(points, _SAMPLED_CENTRES // 2)
        at = points[:_GRADIENT_ROWS]
        square_distances = (at**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * at @ centres.T
        slopes = np.exp(-np.sqrt(square_distances.clip(0)))
        pulls = (slopes * heights.astype(np.float32) for heights in solve(_PILOT_RIDGE).T)
        gradients = np.concatenate([pull @ centres - pull.sum(axis=1)[:, None] * at for pull in pulls])
        return gradients / (np.abs(gradients).max() or 1)

    def _prepare(self, points: Floats32, sampled: int = _SAMPLED_CENTRES) -> tuple[Floats32, Solver]:
        """The centres for the first so many rows, and a way to find their heights for any ridge."""
        count, most = len(points), max(_MOST_COORDINATES // points.shape[1], 100)
        weights, targets = self._weights[:count], self._targets[:count]
        if count <= min(_MOST_CENTRES, most):
            similarity = _similarity(points, points)
            # Below this floor, single precision could make the matrix indefinite.
            return points, lambda ridge: _solve(
                similarity.copy(), np.maximum(ridge / weights, 0.005), targets
            )

        centres = points[: min(sampled, most)]
        gram, moments = np.zeros((len(centres), len(centres))), np.zeros((len(centres), targets.shape[1]))
        for rows in row_blocks(count, 2048):
            roots = np.sqrt(weights[rows])[:, None]
            block = _similarity(points[rows], centres) * roots
            gram += block.T @ block
            moments += block.T @ (targets[rows] * roots)
        among = _similarity(centres, centres).astype(np.float64)
        return centres, lambda ridge: _solve(gram + ridge * among, ridge * 0.002, moments)


def _draw(sample: Sample, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Rows in random order, with weights of mean 1. Rare classes tend to come first, and so to be centres."""
    sizes = np.bincount(sample.labels)[sample.labels]
    keys = random.random(len(sizes)) * np.sqrt(sizes)
    rows = np.argsort(keys)[:_MOST_ROWS]
    weights = sample.copies[rows] / np.minimum(keys[rows[-1]] / np.sqrt(sizes[rows]), 1)
    return rows, weights / weights.mean()


def _plain_lens(points: Floats32, is_number: np.ndarray) -> Lens:
    """Each number is bent at about one deviation from its median, then scaled to unit variance."""
    medians = np.sort(points, axis=0)[len(points) // 2]
    offsets = np.sort(np.abs(points - medians), axis=0)
    ties = (offsets == 0).sum(axis=0)  # left out, or a mostly zero column would have no spread
    typical = offsets[(ties + len(points) - 1) // 2, np.arange(points.shape[1])]
    sharpness = 1 / (1.5 * typical + np.float32(1e-9))
    bent = np.arcsinh((points - medians) * sharpness)
    spreads = np.where(is_number, bent.std(axis=0), np.ptp(bent, axis=0))
    factors = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    return Lens(medians, sharpness, factors, np.empty((0, len(factors)), np.float32))


def _solve(matrix: np.ndarray, diagonal: Floats | float, targets: np.ndarray) -> Floats32:
    matrix.flat[:: len(matrix) + 1] += diagonal
    factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, targets, check_finite=False)


def _similarity(points: Floats32, centres: Floats32) -> Floats32:
    products = points @ np.ascontiguousarray(centres.T)
    _products_to_bumps(products, (points**2).sum(axis=1), (centres**2).sum(axis=1))
    return products


@kernel
def _products_to_bumps(products: Floats32, row_norms: Floats32, column_norms: Floats32) -> None:
    for row in range(len(row_norms)):
        for column in range(len(column_norms)):
            square = row_norms[row] + column_norms[column] - np.float32(2) * products[row, column]
            products[row, column] = bump(square if square > 0 else np.float32(0))
