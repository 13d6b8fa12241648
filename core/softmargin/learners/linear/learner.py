"""Fits linear models to a sample with text. Their errors differ, so a blend of them beats each one."""

import math
import time

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.learners.kind import DirectKind, FitContext, Settings
from softmargin.learners.linear.design import MOST_COEFFICIENTS, Design
from softmargin.learners.linear.explainer import LinearExplainer
from softmargin.learners.linear.predictor import LinearModel
from softmargin.learners.linear.solver import solve
from softmargin.learners.sample import Sample

# The score that becomes a vote of 1. Few reach it, so clipping keeps the order of the surest rows.
_FULL_VOTE = {"squared": 2.0, "squared_hinge": 2.5, "logistic": 12.0}
_BAYES_HEADROOM = 3.0  # over the typical row's top score


class LinearLearner:
    def __init__(self, context: FitContext, most_coefficients: int = MOST_COEFFICIENTS) -> None:
        self._context, self._design = context, Design(context.sample, most_coefficients)
        self._deadline = time.monotonic() + (math.inf if context.seconds is None else context.seconds)

    def fit(self, *, loss: str, ridge: float, focus: float = 0.0) -> LinearModel:
        """For `naive_bayes`, the ridge is the mass that is added to each n-gram in each class."""
        design = self._design
        if loss == "naive_bayes":
            return design.model(*self._naive_bayes(ridge))
        random = np.random.default_rng(self._context.seed)
        ridges = np.float32(ridge) / design.weights.clip(1e-12)
        solved = solve(
            design.matrix, design.variances(focus), design.chances, ridges, loss, random, self._has_time
        )
        coefficients, intercepts = (part / np.float32(_FULL_VOTE[loss]) for part in solved)
        return design.model(coefficients, intercepts)

    def residuals(self, agreement: Floats) -> Floats:
        """A row pulls as far as it falls short of the typical row's agreement."""
        return np.maximum(np.quantile(agreement, 0.75, axis=0) - agreement, 0).sum(axis=1)

    def _has_time(self) -> bool:
        self._context.tick()
        return time.monotonic() < self._deadline

    def _naive_bayes(self, smoothing: float) -> tuple[Floats32, Floats32]:
        """In its complement form (Rennie and others, 2003), which classes of unequal size sway less."""
        design = self._design
        trust = design.trust.astype(np.float32)[:, None]
        elsewhere = design.masses.sum(axis=1, keepdims=True) - design.masses + np.float32(smoothing)
        coefficients = np.log((trust * elsewhere).sum(axis=0) + np.float32(smoothing)) - np.log(elsewhere)
        coefficients = trust * (coefficients - coefficients.mean(axis=1, keepdims=True))
        scores = design.matrix @ coefficients
        intercepts = -np.average(scores, axis=0, weights=design.weights)
        scale = _BAYES_HEADROOM * np.average((scores + intercepts).max(axis=1), weights=design.weights) + 1e-6
        return (coefficients / scale).astype(np.float32), (intercepts / scale).astype(np.float32)


def _candidates(sample: Sample) -> list[Settings]:
    if not sample.rows.sparse:
        return []
    return [
        {"loss": "logistic", "ridge": 0.1, "focus": 0.5},
        {"loss": "naive_bayes", "ridge": 0.1},
        {"loss": "squared_hinge", "ridge": 1.0, "focus": 1.0},
        {"loss": "squared", "ridge": 1.5, "focus": 0.0},
    ]


def _seconds(sample: Sample) -> float:
    entries = sum(len(block.values) for block in sample.rows.sparse) + 2 * sample.matrix.size
    return 0.01 + entries * (30 + sample.classes) * 2e-9


LINEAR = DirectKind(
    name="linear",
    algorithm="linear",
    hypotheses=LinearModel,
    explainer=LinearExplainer,
    make=LinearLearner,
    candidates=_candidates,
    seconds=_seconds,
    reads_text=True,
)
