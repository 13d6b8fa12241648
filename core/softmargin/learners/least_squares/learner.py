"""Fits a sum of kernels to labels of ±1 by ridge regression, all classes at once.

Squared loss suits wrong labels: flipping some at random shrinks the best fit, and moves no boundary.
A kernel treats all axes alike, which is its weakness on tables, so the metric is learnt first:

    plain      standardised axes
    diagonal   long tails bent in, and each axis weighed by a pilot fit's slopes, so useless ones drop out
    whitened   the spread within classes made round, which uncovers small differences between related columns
    full       whitened, then stretched along the pilot's slopes
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import kernel
from softmargin.learners.gaussian.space import NUMBER, Space
from softmargin.learners.kind import DirectKind, FitContext, Settings
from softmargin.learners.least_squares.predictor import KernelExpansion, Metric, matern
from softmargin.learners.least_squares.views import View
from softmargin.learners.sample import Sample
from softmargin.threads import row_blocks

MOST_ROWS = 24_000
_MOST_CENTRES = 2000  # up to here every row is a centre, which is also the quickest to solve
_SAMPLED_CENTRES = 1200
_MOST_COORDINATES = 400_000  # centres × width, which sets the time to score a row
_WIDEST_MIXING = 256
_PILOT_ROWS, _PILOT_SHARPNESS, _PILOT_RIDGE = 4000, 1.0, 0.5
_GRADIENT_ROWS = 400
HEADROOM = 1.5  # a fit overshoots ±1, and clipping it there would lose the order of the surest rows

Solver = Callable[[float], Floats32]


class LeastSquaresLearner:
    """Fits of one learner share its pilot, and consecutive fits of one shape share their kernel matrix."""

    def __init__(self, context: FitContext) -> None:
        rows, weights = _draw(context.sample, np.random.default_rng(context.seed))
        drawn = replace(context.sample[rows], sample_weight=weights)
        targets = drawn.targets()
        self._space = Space.fit(drawn)
        self._points, self._labels, self._weights = self._space.transform(drawn.matrix), drawn.labels, weights
        self._means = np.average(targets, axis=0, weights=weights).astype(np.float32)
        self._targets = targets - self._means
        self._views: dict[str, View] = {}
        self._last: tuple[tuple[str, float], Metric, Floats32, Solver] | None = None

    def fit(self, *, metric: str, sharpness: float, ridge: float) -> KernelExpansion:
        """`sharpness` is the mean squared distance between rows, in kernel widths."""
        if self._last is None or self._last[0] != (metric, sharpness):
            learnt, points = self._view(metric).sharpened(sharpness)
            self._last = (metric, sharpness), learnt, *self._prepare(points)
        _, learnt, centres, solve = self._last
        heights = np.ascontiguousarray(solve(ridge).T / HEADROOM, np.float32)
        return KernelExpansion(
            self._space, False, learnt, np.ascontiguousarray(centres.T), heights, self._means / HEADROOM
        )

    def residuals(self, agreement: Floats) -> Floats:
        """As in any SVM, a row's dual weight is its influence. Here that is in proportion to its residual."""
        return np.abs(1 - HEADROOM * agreement).sum(axis=1)

    def _view(self, metric: str) -> View:
        if metric not in self._views:
            self._views[metric] = self._learn(metric)
        return self._views[metric]

    def _learn(self, metric: str) -> View:
        is_number = self._space.codes == NUMBER
        if metric == "plain":
            return View.bent(self._points, is_number, at=10)  # only outliers, to keep linear relations
        if metric == "diagonal" or len(is_number) > _WIDEST_MIXING:
            bent = View.bent(self._points, is_number, at=1.5)
            return bent.stretched(np.linalg.norm(self._slopes(bent), axis=0))
        if metric == "whitened":
            plain = self._view("plain")
            own_class = np.equal.outer(np.unique(self._labels), self._labels).astype(np.float32)
            means = own_class @ plain.points / own_class.sum(axis=1)[:, None]
            return plain.mixed(plain.points - own_class.T @ means, power=-0.5, floor=0.02)
        whitened = self._view("whitened")
        return whitened.mixed(self._slopes(whitened), power=0.3, floor=0)

    def _slopes(self, view: View) -> Floats32:
        """A pilot fit's gradients at some rows, for each vote column: (many, width), to any scale."""
        points = view.sharpened(_PILOT_SHARPNESS).points[:_PILOT_ROWS]
        centres, solve = self._prepare(points, _SAMPLED_CENTRES // 2)
        at = points[:_GRADIENT_ROWS]
        square_distances = (at**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * at @ centres.T
        decays = np.exp(-np.sqrt(square_distances.clip(0)))
        pulls = (decays * heights.astype(np.float32) for heights in solve(_PILOT_RIDGE).T)
        slopes = np.concatenate([pull @ centres - pull.sum(axis=1)[:, None] * at for pull in pulls])
        return slopes / (np.abs(slopes).max() or 1)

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
    rows = np.argsort(keys)[:MOST_ROWS]
    weights = sample.sample_weight[rows] / np.minimum(keys[rows[-1]] / np.sqrt(sizes[rows]), 1)
    return rows, weights / weights.mean()


def _solve(matrix: np.ndarray, diagonal: Floats | float, targets: np.ndarray) -> Floats32:
    matrix.flat[:: len(matrix) + 1] += diagonal
    factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, targets, check_finite=False)


def _similarity(points: Floats32, centres: Floats32) -> Floats32:
    products = points @ np.ascontiguousarray(centres.T)
    _products_to_kernel(products, (points**2).sum(axis=1), (centres**2).sum(axis=1))
    return products


@kernel
def _products_to_kernel(products: Floats32, row_norms: Floats32, column_norms: Floats32) -> None:
    for row in range(len(row_norms)):
        for column in range(len(column_norms)):
            square = row_norms[row] + column_norms[column] - np.float32(2) * products[row, column]
            products[row, column] = matern(square if square > 0 else np.float32(0))


def _candidates(sample: Sample) -> list[Settings]:
    shapes = [
        ("diagonal", 8.0, [0.2]),
        ("whitened", 1.0, [0.1, 1.0]),
        ("full", 6.0, [0.1]),
        ("plain", 1.0, [0.1, 2.0]),
    ]
    if len(sample) <= 1000:
        shapes.append(("plain", 6.0, [15.0]))  # little more than a local mean of the labels
    return [
        {"metric": metric, "sharpness": sharpness, "ridge": ridges} for metric, sharpness, ridges in shapes
    ]


KERNEL = DirectKind(
    name="kernel",
    algorithm="least_squares",
    hypotheses=KernelExpansion,
    make=LeastSquaresLearner,
    candidates=_candidates,
    seconds=lambda sample: min(len(sample), MOST_ROWS) * 2e-4 + len(sample) * 6e-6,
    holds_training_rows=True,
)
