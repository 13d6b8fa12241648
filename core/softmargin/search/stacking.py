"""Fits a blend and its link to out-of-fold votes at once, by log loss.

The link's logits are Σ_m θ_m · votes_m + intercepts. With θ ≥ 0, θ / Σθ is a convex blend and Σθ the
link's scale. Losses and priors here are in nats, summed over rows of average weight 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.learners.sample import Sample
from softmargin.model.link import Link
from softmargin.model.member import votes_by_class

_MOST_CELLS = 60_000  # rows × classes; more would hardly move so few parameters

# Weak priors, which keep the fit finite on separable rows.
_RIDGE = 0.5  # on θ, for votes of unit spread
_INTERCEPT_RIDGE = 0.01
_NOISE_RIDGE = 0.3  # on the differences between the logs of the classes' noise
_NOISY_ROWS, _CLEAN_ROWS = 1.0, 2.0


@dataclass(frozen=True)
class Blend:
    shares: Floats  # one for each candidate
    link: Link

    def votes(self, candidates: Sequence[Floats32], rows: Ints | slice = slice(None)) -> Floats:
        parts = [
            self.shares[m] * candidates[m][rows].astype(np.float64)
            for m in np.flatnonzero(self.shares).tolist()
        ]
        return sum(parts[1:], parts[0])

    def among(self, count: int, numbers: Sequence[int]) -> "Blend":
        """The same blend, of `count` candidates among which its own have these numbers."""
        shares = np.zeros(count)
        shares[list(numbers)] = self.shares
        return Blend(shares, self.link)


class Stack:
    """Some candidates' votes on some rows."""

    def __init__(self, votes: Floats32, labels: Ints, weights: Floats) -> None:
        """`votes` is (candidates, rows, vote columns)."""
        by_class = votes_by_class(votes.astype(np.float64)).transpose(0, 2, 1)
        self._count, self._classes, rows = by_class.shape
        self._means = by_class.mean(axis=2)
        centred = np.ascontiguousarray(by_class - self._means[:, :, None]).reshape(self._count, -1)
        self._spreads = np.sqrt((centred**2).mean(axis=1)) + 1e-6
        self._votes = centred / self._spreads[:, None]
        self._labels, self._weights = labels, weights / weights.mean()
        self._own = labels.astype(np.int64) * rows + np.arange(rows)

    @classmethod
    def of(cls, candidates: Sequence[Floats32], sample: Sample, rows: Ints) -> Self:
        """The votes on these rows of a sample. A large class is thinned, and weighs more for it."""
        labels, quota = sample.labels[rows], max(_MOST_CELLS // sample.classes**2, 100)
        strides = np.maximum(np.bincount(labels, minlength=sample.classes) // quota, 1)
        rows = np.concatenate([rows[labels == k][::stride] for k, stride in enumerate(strides)])
        labels = sample.labels[rows]
        return cls(
            np.array([votes[rows] for votes in candidates]),
            labels,
            sample.sample_weight[rows] * strides[labels],
        )

    def fit(self) -> Blend:
        """With the same noise in every class."""
        return self._blend(self._minimise(self._start(), 0.0)[0])

    def contributions(self, prices: Floats) -> Floats:
        """How far each candidate moves the logits, if it must save its price for each unit of that.

        Shares cannot tell this: some candidates' votes are far closer to zero than others'.
        """
        return self._parts(self._minimise(self._start(), prices)[0])[0]

    def fit_noise_by_class(self) -> Blend:
        """Classes get their own noise only on strong evidence: chance differences disorder the suspects."""
        same, loss = self._minimise(self._start(), 0.0)
        own, own_loss = self._minimise(np.append(same[:-1], self._typical_noise()), 0.0)
        return self._blend(own if own_loss < loss - 2 * self._classes - len(self._labels) / 200 else same)

    def _start(self) -> Floats:
        priors = np.log(np.bincount(self._labels, self._weights, self._classes) + 0.5)
        theta = np.full(self._count, 1 / self._count)
        return np.concatenate([theta, priors - priors.mean(), [self._typical_noise().min()]])

    def _typical_noise(self) -> Floats:
        """A start well above zero, where the slope by the noise's log would vanish."""
        return np.log(np.bincount(self._labels, self._weights, self._classes) / len(self._labels) + 0.002) - 2

    def _parts(self, point: Floats) -> tuple[Floats, Floats, Floats]:
        """θ, the intercepts, and the log of each class's noise."""
        count, end = self._count, self._count + self._classes
        return point[:count], point[count:end], point[end:] + np.zeros(self._classes)

    def _minimise(self, start: Floats, prices: Floats | float) -> tuple[Floats, float]:
        rows = len(self._labels)
        bounds = [(0, 1000)] * self._count + [(-50, 50)] * self._classes
        bounds += [(-20, 2)] * (len(start) - len(bounds))
        options = {"ftol": 1e-4 / rows, "gtol": 0.01 / rows, "maxiter": 200, "maxcor": 20}
        found = minimize(
            self._mean_loss, start, (prices,), "L-BFGS-B", jac=True, bounds=bounds, options=options
        )
        return found.x, found.fun * rows

    def _mean_loss(self, point: Floats, prices: Floats | float) -> tuple[float, Floats]:
        theta, intercepts, log_noise = self._parts(point)
        rows = len(self._labels)
        logits = (theta @ self._votes).reshape(self._classes, rows) + intercepts[:, None]
        true = np.exp(logits - logits.max(axis=0))
        true /= true.sum(axis=0)
        noise, own_true, gaps = np.exp(log_noise), true.ravel()[self._own], log_noise - log_noise.mean()
        given, all_noise, all_rows = (
            own_true + noise[self._labels],
            noise.sum(),
            rows + _NOISY_ROWS + _CLEAN_ROWS,
        )
        loss = (
            all_rows * np.log1p(all_noise) - self._weights @ np.log(given) - _NOISY_ROWS * np.log(all_noise)
        )
        loss += theta @ (_RIDGE * theta / 2 + prices)
        loss += (_INTERCEPT_RIDGE * intercepts @ intercepts + _NOISE_RIDGE * gaps @ gaps) / 2

        pull = self._weights / given
        by_logit = true * (pull * own_true)
        by_logit.ravel()[self._own] -= pull * own_true
        by_noise = (
            all_rows / (1 + all_noise) - _NOISY_ROWS / all_noise - np.bincount(self._labels, pull, len(noise))
        )
        by_log_noise = by_noise * noise + _NOISE_RIDGE * gaps
        gradient = (
            self._votes @ by_logit.ravel() + _RIDGE * theta + prices,
            by_logit.sum(axis=1) + _INTERCEPT_RIDGE * intercepts,
            by_log_noise.reshape(len(point) - len(theta) - len(noise), -1).sum(axis=1),
        )
        return loss / rows, np.concatenate(gradient) / rows

    def _blend(self, point: Floats) -> Blend:
        theta, intercepts, log_noise = self._parts(point)
        theta = theta / self._spreads
        link = Link(float(theta.sum()), intercepts - theta @ self._means, np.exp(log_noise))
        # Votes that say nothing get a scale of zero, and then any one candidate will do.
        return Blend(theta / link.scale if link.scale else np.eye(self._count)[0], link)
