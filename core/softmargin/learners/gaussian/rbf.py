"""Adaptive RBF networks as base learners (Rätsch, Onoda and Müller, 2001)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.learners.gaussian.anonymity import distinct_rows
from softmargin.learners.gaussian.clustering import start_shape
from softmargin.learners.gaussian.descent import descend
from softmargin.learners.gaussian.energy import Fit, Problem, in_blocks
from softmargin.learners.gaussian.explainer import GaussianExplainer
from softmargin.learners.gaussian.nets import Nets
from softmargin.learners.gaussian.space import Space
from softmargin.learners.kind import BoostedKind
from softmargin.learners.parameter import OUTPUT, Parameter, number, whole
from softmargin.learners.sample import Sample

NARROWEST = 1e-3  # the floor on σ, as a share of the spread of the rows
_PRODUCTS_A_SECOND = 5e9


@dataclass(frozen=True)
class Net:
    centers: Floats32  # (centres, width)
    gammas: Floats32
    heights: Floats32


class RbfLearner:
    is_random = True

    def __init__(
        self,
        sample: Sample,
        seconds: float | None = None,
        *,
        centers: int,
        steps: int,
        ridge: float,
        scale: bool,
        output: str,
    ) -> None:
        self._space = Space.fit(sample, scale=scale)
        self._centers = centers
        self._steps = steps
        self._ridge = float(ridge)
        self._is_sign = output == "sign"
        points = self._space.transform(sample.matrix)
        shares = sample.sample_weight / sample.sample_weight.sum()
        self._clouds = in_blocks(points)
        # A net cannot be interrupted, so one that would take over a second is fitted to a draw of the rows.
        products = (2 * steps + 2) * centers * (centers / 2 + 3 * self._space.width)
        seconds = 1.0 if seconds is None else min(seconds / len(sample.columns) / 4, 1.0)
        self._draw = max(int(seconds * _PRODUCTS_A_SECOND / products), 2 * centers, 1000)
        self._points = points if len(points) > self._draw else None
        distinct = distinct_rows(points)
        self._distinct = np.ascontiguousarray(points[distinct[:: max(1, len(distinct) // self._draw)]].T)
        self._shares = in_blocks(shares)
        self._running_shares = np.cumsum(shares)[:-1]
        variance = sum(shares @ (axis - shares @ axis) ** 2 for axis in points.T)
        self._spread = float(np.sqrt(variance)) if variance > 1e-24 else 1.0

    def fit(self, signs: Floats32, weights: Floats, random: np.random.Generator) -> tuple[Net, Floats32]:
        if self._points is None:
            # Drawn by their weights, the seeds are the same for a heavy row as for a repeated one.
            rows = np.searchsorted(self._running_shares, random.random(self._centers))
            blocks, places = np.divmod(rows, self._clouds.shape[2])
            return self._descend(self._clouds, self._shares, self._clouds[blocks, :, places], signs, weights)
        rows, even = random.choice(len(weights), self._draw, p=weights), np.full(self._draw, 1 / self._draw)
        points = self._points[rows]
        net, _ = self._descend(in_blocks(points), in_blocks(even), points[: self._centers], signs[rows], even)
        return net, self.pack([net]).values(self._points, np.ones(1)).ravel()

    def _descend(
        self, clouds: Floats32, shares: Floats32, seeds: Floats32, signs: Floats32, weights: Floats
    ) -> tuple[Net, Floats32]:
        problem = Problem(clouds, in_blocks(signs), in_blocks(weights), self._ridge, NARROWEST * self._spread)
        shape = start_shape(clouds, shares, self._distinct, seeds, problem.floor, self._spread)
        fit = Fit.allocate(problem, self._centers)
        descend(problem, self._steps, self._is_sign, shape, fit, np.zeros((4, *shape.shape)))
        return Net(shape[:, :-1], fit.gammas, fit.heights), fit.outputs.ravel()[: len(signs)]

    def pack(self, hypotheses: Sequence[Net]) -> Nets:
        def side_by_side(arrays: list[Floats32]) -> Floats32:
            return np.ascontiguousarray(np.stack(arrays, axis=-1))

        return Nets(
            self._space,
            self._is_sign,
            centers=side_by_side([net.centers for net in hypotheses]),
            gammas=side_by_side([net.gammas for net in hypotheses]),
            heights=side_by_side([net.heights for net in hypotheses]),
        )


RBF = BoostedKind(
    name="rbf",
    hypotheses=Nets,
    explainer=GaussianExplainer,
    make=lambda context, **params: RbfLearner(context.sample, context.seconds, **params),
    parameters={
        "centers": Parameter(whole(ge=1), 10),
        "steps": Parameter(whole(ge=0, le=100), 5),
        "ridge": Parameter(number(ge=0, le=1e6), 1e-6),
        "scale": Parameter(bool, True),
        "output": Parameter(OUTPUT, "confidence"),
    },
    candidates=lambda sample: [
        {"centers": 16, "c": 0.03, "steps": 3, "ridge": 1e-5, "rounds": 20},
        {"centers": 4, "c": 0.1, "steps": 3, "ridge": 1e-5, "rounds": 30},
    ],
)
