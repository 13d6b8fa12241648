"""Fits a sum of kernels to labels of ±1 by ridge regression, all classes at once.

Squared loss suits wrong labels: flipping some at random shrinks the best fit, and moves no boundary.
The kernels sit on means of five rows, so the model holds none of the rows themselves.
A kernel treats all axes alike, which is its weakness on tables, so the metric is learnt first:

    plain      standardised axes
    diagonal   long tails bent in, and each axis weighed by a pilot fit's slopes, so useless ones drop out
    whitened   the spread within classes made round, which uncovers small differences between related columns
    full       whitened, then stretched along the pilot's slopes
"""

from dataclasses import replace

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.learners.gaussian.anonymity import group_means
from softmargin.learners.gaussian.explainer import GaussianExplainer
from softmargin.learners.gaussian.space import NUMBER, Space
from softmargin.learners.kind import DirectKind, FitContext, Settings
from softmargin.learners.least_squares.predictor import KernelExpansion, Metric
from softmargin.learners.least_squares.regression import Regression
from softmargin.learners.least_squares.views import View
from softmargin.learners.sample import Sample

MOST_ROWS = 24_000
_MOST_CENTRES = 1200
_MOST_COORDINATES = 400_000  # centres × width, which sets the time to score a row
_WIDEST_MIXING = 256
_PILOT_ROWS, _PILOT_SHARPNESS, _PILOT_RIDGE = 4000, 1.0, 0.5
_GRADIENT_ROWS = 400
HEADROOM = 1.5  # a fit overshoots ±1, and clipping it there would lose the order of the surest rows


class LeastSquaresLearner:
    """Fits of one learner share its pilot, and consecutive fits of one shape share their kernel matrix."""

    def __init__(self, context: FitContext) -> None:
        rows, weights = _draw(context.sample, np.random.default_rng(context.seed))
        drawn = replace(context.sample[rows], sample_weight=weights)
        targets = drawn.targets()
        self._space = Space.fit(drawn)
        self._points, self._labels, self._weights = self._space.transform(drawn.matrix), drawn.labels, weights
        self._means = np.average(targets, axis=0, weights=weights).astype(np.float32)
        self._targets = targets
        self._views: dict[str, View] = {}
        self._last: tuple[tuple[str, float], Metric, Regression] | None = None

    def fit(self, *, metric: str, sharpness: float, ridge: float) -> KernelExpansion:
        """`sharpness` is the mean squared distance between rows, in kernel widths."""
        if self._last is None or self._last[0] != (metric, sharpness):
            self._last = None  # frees its kernel matrix
            learnt, points = self._view(metric).sharpened(sharpness)
            self._last = (metric, sharpness), learnt, self._prepare(points)
        _, learnt, regression = self._last
        heights = np.ascontiguousarray(regression.solve_clipped(ridge).T / HEADROOM, np.float32)
        return KernelExpansion(
            self._space,
            False,
            learnt,
            np.ascontiguousarray(regression.centres.T),
            heights,
            self._means / HEADROOM,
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
        pilot = self._prepare(points, _MOST_CENTRES // 2)
        centres, at = pilot.centres, points[:_GRADIENT_ROWS]
        square_distances = (at**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * at @ centres.T
        decays = np.exp(-np.sqrt(square_distances.clip(0)))
        pulls = (decays * heights.astype(np.float32) for heights in pilot.solve(_PILOT_RIDGE).T)
        slopes = np.concatenate([pull @ centres - pull.sum(axis=1)[:, None] * at for pull in pulls])
        return slopes / (np.abs(slopes).max() or 1)

    def _prepare(self, points: Floats32, most: int = _MOST_CENTRES) -> Regression:
        """On the first so many rows."""
        count, most = len(points), min(most, max(_MOST_COORDINATES // points.shape[1], 100))
        centres = group_means(points, self._labels[:count], most)
        return Regression(points, centres, self._targets[:count], self._means, self._weights[:count])


def _draw(sample: Sample, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Rows in random order, with weights of mean 1. Rare classes tend to come first, and get centres."""
    sizes = np.bincount(sample.labels)[sample.labels]
    keys = random.random(len(sizes)) * np.sqrt(sizes)
    rows = np.argsort(keys)[:MOST_ROWS]
    weights = sample.sample_weight[rows] / np.minimum(keys[rows[-1]] / np.sqrt(sizes[rows]), 1)
    return rows, weights / weights.mean()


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


def _seconds(sample: Sample) -> float:
    return (min(len(sample), MOST_ROWS) * 2e-4 + len(sample) * 6e-6) * max(1, len(sample.levels) / 300)


KERNEL = DirectKind(
    name="kernel",
    algorithm="least_squares",
    hypotheses=KernelExpansion,
    explainer=GaussianExplainer,
    make=LeastSquaresLearner,
    candidates=_candidates,
    seconds=_seconds,
)
