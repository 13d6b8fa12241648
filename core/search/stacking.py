"""Fits a blend and its link to out-of-fold votes at once, by log loss.

The link's logits are Σ_m θ_m · votes_m + intercepts. With θ ≥ 0, θ / Σθ is a convex blend and Σθ the link's scale.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from core.arrays import Floats, Floats32, Ints
from core.model.link import Link
from core.model.member import votes_by_class

_MOST_CELLS = 100_000  # rows × classes; more would hardly move so few parameters

# Weak priors, in units of one row's log loss. They keep the fit finite on separable rows.
_RIDGE = 0.1  # on θ, for votes of unit spread
_INTERCEPT_RIDGE = 0.01
_NOISE_TIE = 1.0  # on the differences between the logs of the classes' noise
_NOISY_ROWS, _CLEAN_ROWS = 0.5, 2.0


@dataclass(frozen=True)
class Blend:
    shares: Floats  # one for each candidate; most are zero
    link: Link

    def votes(self, candidates: list[Floats32], rows: Ints | slice = slice(None)) -> Floats:
        parts = [self.shares[m] * candidates[m][rows].astype(np.float64) for m in np.flatnonzero(self.shares)]
        return sum(parts[1:], parts[0])


def thin_out(labels: Ints, weights: Floats, rows: Ints, classes: int) -> tuple[Ints, Floats]:
    """Evenly spaced rows of each class, with weights that make up for the rest. Rare classes stay whole."""
    quota = max(_MOST_CELLS // classes**2, 100)
    own_labels = labels[rows]
    strides = np.maximum(np.bincount(own_labels, minlength=classes) // quota, 1)
    kept = np.concatenate([rows[own_labels == k][:: strides[k]] for k in range(classes)])
    kept_weights = weights[kept] * strides[labels[kept]]
    return kept, kept_weights / kept_weights.mean()


def stack(votes: Floats32, labels: Ints, weights: Floats, prices: Floats | float = 0.0) -> Blend:
    """`votes` is (candidates, rows, vote columns). A candidate must gain its price in loss for each unit of θ."""
    by_class = votes_by_class(votes.astype(np.float64)).transpose(0, 2, 1)
    count, classes, rows = by_class.shape
    means = by_class.mean(axis=2)
    centred = np.ascontiguousarray(by_class - means[:, :, None]).reshape(count, -1)
    spreads = np.sqrt((centred**2).mean(axis=1)) + 1e-6
    centred /= spreads[:, None]
    own = labels.astype(np.int64) * rows + np.arange(rows)
    total = weights.sum()

    def objective(point: Floats) -> tuple[float, Floats]:
        theta, intercepts, log_noise = point[:count], point[count:-classes], point[-classes:]
        logits = (theta @ centred).reshape(classes, rows) + intercepts[:, None]
        true = np.exp(logits - logits.max(axis=0))
        true /= true.sum(axis=0)
        noise, own_true = np.exp(log_noise), true.ravel()[own]
        all_noise, given, gaps = noise.sum(), own_true + noise[labels], log_noise - log_noise.mean()
        extra = total + _NOISY_ROWS + _CLEAN_ROWS
        loss = extra * np.log1p(all_noise) - weights @ np.log(given) - _NOISY_ROWS * np.log(all_noise)
        loss += (
            _RIDGE * theta @ theta + _INTERCEPT_RIDGE * intercepts @ intercepts + _NOISE_TIE * gaps @ gaps
        ) / 2

        pull = weights / given
        by_logit = true * (pull * own_true)
        by_logit.ravel()[own] -= pull * own_true
        by_noise = extra / (1 + all_noise) - _NOISY_ROWS / all_noise - np.bincount(labels, pull, classes)
        gradient = (
            centred @ by_logit.ravel() + _RIDGE * theta + prices,
            by_logit.sum(axis=1) + _INTERCEPT_RIDGE * intercepts,
            by_noise * noise + _NOISE_TIE * gaps,
        )
        return loss + (prices * theta).sum(), np.concatenate(gradient)

    priors = np.log(np.bincount(labels, weights, classes) + 0.5)
    start = np.concatenate([np.full(count, 1 / count), priors - priors.mean(), priors - np.log(total) - 3])
    bounds = [(0, 1000)] * count + [(-50, 50)] * classes + [(-20, 2)] * classes
    options = {"ftol": 0.003 / total, "maxiter": 200, "maxcor": 20}
    point = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    theta = point[:count] / spreads
    link = Link(float(theta.sum()), point[count:-classes] - theta @ means, np.exp(point[-classes:]))
    return Blend(theta / link.scale if link.scale else np.eye(count)[0], link)
