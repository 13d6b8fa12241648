"""How many of the unreviewed labels are wrong, with a 95% range.

Each row's chance of being wrong, w, gives a first answer, and the spot checks test it. The truth is taken
to be w + h(1 − w), where a share h of the labels is wrong in ways that nothing shows, or else (1 + h)w with
h below zero. The posterior of h joins the likelihood of the spot checks to a heavy-tailed prior that is as
wide as the range before any review, so a few dozen spot checks overrule the models.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from softmargin.arrays import Floats, Mask

_GRID = np.sinh(np.linspace(-6, 6, 601)) / np.sinh(6)  # values of h, finest near zero
_NEGLIGIBLE = 1e-9
_FEWEST_CHECKS, _MOST_CHECKS = 10, 20_000


class Share(NamedTuple):
    estimate: float
    low: float
    high: float


class Checks(NamedTuple):
    """The spot checks."""

    chances: Floats  # that each one's label was wrong, by all but its own review
    were_wrong: Mask
    weights: Floats
    skipped: float


def estimate_wrong_share(chances: Floats, checks: Checks, below: float, above: float) -> Share:
    """The share among the rows with these `chances`. Before the checks, its range reaches so far each way."""
    if not len(chances):
        return Share(0.0, 0.0, 0.0)
    expected = float(chances.mean())
    shares = _tilt(np.array(expected), _GRID)
    # Laplace on each side, with a twentieth of that side's mass beyond the range.
    scales = np.maximum(np.where(_GRID < 0, below, above), 1e-3) / np.log(20)
    mass = np.exp(-np.abs(shares - expected) / scales) / scales + 1e-3  # any share is possible
    logs = np.log(mass * np.gradient(shares) + _NEGLIGIBLE**2) + _log_likelihood(checks)
    cumulative = np.cumsum(np.exp(logs - logs.max()))
    low, middle, high = np.interp([0.025, 0.5, 0.975], cumulative / cumulative[-1], shares)

    # The models have seen the spot checks too, so a prior around their answer is surer than it should be.
    if checks.weights.sum() >= _FEWEST_CHECKS:
        surveyed, half = _survey(expected, checks)
        low, high = min(low, surveyed - half), max(high, surveyed + half)

    # Even with the right chances the count varies, and a skipped spot check could have gone either way.
    luck = 1.96 * np.sqrt((chances @ (1 - chances)) + 0.25) / len(chances)
    low = middle - np.hypot(middle - low, luck) - checks.skipped * middle
    high = middle + np.hypot(high - middle, luck) + checks.skipped * (1 - middle)
    return Share(float(middle), max(float(low), 0.0), min(float(high), 1.0))


def _survey(expected: float, checks: Checks) -> tuple[float, float]:
    """The difference estimator, which is unbiased however bad the models are, and half of its range."""
    count, residuals = checks.weights.sum(), checks.were_wrong - checks.chances
    bias = np.average(residuals, weights=checks.weights)
    variance = np.average((residuals - bias) ** 2, weights=checks.weights) / (count - 1)
    return expected + bias, stdtrit(count - 1, 0.975) * np.sqrt(variance)


def _tilt(chances: Floats, hidden: Floats) -> Floats:
    return chances + hidden * np.where(hidden < 0, chances, 1 - chances)


def _log_likelihood(checks: Checks) -> Floats:
    chances, were_wrong, weights = (part[:_MOST_CHECKS] for part in checks[:3])
    tilted = _tilt(chances, _GRID[:, None])
    return np.log(np.where(were_wrong, tilted, 1 - tilted) + _NEGLIGIBLE) @ weights
