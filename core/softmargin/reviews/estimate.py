"""How many of the unreviewed labels are wrong, with a 95% range.

Each row's chance of being wrong, w, gives a first answer, and the spot checks test it in two ways.

- With few of them, the truth is taken to be w + h(1 − w), where a share h of the labels is wrong in ways that
  nothing shows, or else (1 + h)w with h below zero. The prior of h is as wide as the range before any review.
- With many, the difference estimator of survey sampling takes over, which is unbiased however bad w is.

The range covers the ranges of both, but leaves the first range only if the spot checks call for that.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from softmargin.arrays import Floats, Mask

_GRID = np.sinh(np.linspace(-6, 6, 601)) / np.sinh(6)  # values of h, finest near zero
_NEGLIGIBLE = 1e-9
_FEWEST_CHECKS, _MOST_CHECKS = 10, 5000
_EVEN_CHECKS = 100  # with so many, the two answers count alike


class Share(NamedTuple):
    estimate: float
    low: float
    high: float


class Labelled(NamedTuple):
    """The rows that are not dropped, in random order."""

    chances: Floats  # that the given label is wrong, by all but the row's own review
    is_reviewed: Mask
    was_wrong: Mask  # as its review found
    spot_weights: Floats
    skipped: float  # the share of the spot checks that has no review


def estimate_wrong_share(rows: Labelled, below: float, above: float) -> Share:
    """The share of all rows that is still wrong. Without spot checks, its range reaches so far each way."""
    chances = rows.chances[~rows.is_reviewed]
    if not len(chances):
        return Share(0.0, 0.0, 0.0)
    part, expected = len(chances) / len(rows.chances), float(chances.mean())
    low, middle, high = part * _posterior_quantiles(rows, expected, below / part, above / part)
    # Even with the right chances, the count varies.
    luck = 1.96 * np.sqrt(chances @ (1 - chances) + 0.25) / len(rows.chances)
    low, high = middle - np.hypot(middle - low, luck), middle + np.hypot(high - middle, luck)
    if (count := rows.spot_weights.sum()) >= _FEWEST_CHECKS:
        surveyed, half = _survey(rows)
        ends = np.array([surveyed - half, surveyed + half])
        if ends[0] <= part * expected <= ends[1]:  # the spot checks give no cause to leave the first range
            ends = ends.clip(part * expected - below, part * expected + above)
        middle += (np.clip(surveyed, *ends) - middle) * count / (count + _EVEN_CHECKS)
        low, high = min(low, ends[0]), max(high, ends[1])
    # A skipped spot check could have gone either way.
    low, high = low - rows.skipped * middle, high + rows.skipped * (part - middle)
    return Share(*np.clip([middle, min(low, middle), max(high, middle)], 0, part).tolist())


def _posterior_quantiles(rows: Labelled, expected: float, below: float, above: float) -> Floats:
    """The low end, the median and the high end of the wrong share among the unreviewed rows."""
    shares = _tilt(np.array(expected), _GRID)
    # Laplace on each side, with a twentieth of that side's mass beyond the range.
    scales = np.maximum(np.where(_GRID < 0, below, above), 1e-3) / np.log(20)
    density = np.exp(-np.abs(shares - expected) / scales) / scales + 1e-3  # any share is possible
    checked = np.flatnonzero(rows.spot_weights)[:_MOST_CHECKS]
    tilted = _tilt(rows.chances[checked], _GRID[:, None])
    likelihoods = np.where(rows.was_wrong[checked], tilted, 1 - tilted)
    logs = np.log(likelihoods + _NEGLIGIBLE) @ rows.spot_weights[checked]
    logs += np.log(density * np.gradient(shares) + _NEGLIGIBLE**2)
    cumulative = np.cumsum(np.exp(logs - logs.max()))
    return np.interp([0.025, 0.5, 0.975], cumulative / cumulative[-1], shares)


def _tilt(chances: Floats, hidden: Floats) -> Floats:
    return chances + hidden * np.where(hidden < 0, chances, 1 - chances)


def _survey(rows: Labelled) -> tuple[float, float]:
    """The wrong share as given less what reviews have mended, and half of its range."""
    count, residuals = rows.spot_weights.sum(), rows.was_wrong - rows.chances
    bias = np.average(residuals, weights=rows.spot_weights)
    variance = np.average((residuals - bias) ** 2, weights=rows.spot_weights) / (count - 1)
    # A small sample may have missed the surprises that the chances themselves foretell.
    variance = max(variance, np.mean(rows.chances * (1 - rows.chances)) / count)
    unsampled = 1 - count / len(residuals)
    return bias - residuals.mean(), stdtrit(count - 1, 0.975) * np.sqrt(variance * unsampled)
