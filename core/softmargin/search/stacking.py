"""Fits a blend and its link to out-of-fold votes at once, by the likelihood of the given labels.

The link's logits are Σ_m θ_m · votes_m + intercepts. With θ ≥ 0, θ / Σθ is a convex blend and Σθ the
link's scale. The noise stands between the link and the labels, so the link speaks of the true classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.learners.sample import Sample
from softmargin.model.link import Link
from softmargin.model.member import votes_by_class
from softmargin.noise.likelihood import CHECKED, INTERCEPT_RIDGE, Budget, Labels, Tick, log_loss, minimise
from softmargin.noise.model import NoiseModel

# Weak priors, which keep the fit finite on separable rows.
_RIDGE = 0.5  # on θ, for votes of unit spread
_EVENNESS = 8.0  # on the differences between the θ, which few rows would set by luck
_FLOOR_RIDGE = 2.0  # on the differences between the logs of the classes' floors
_STRAY_ROWS, _ORDINARY_ROWS = 1.0, 2.0

_DRAWS = 8  # of hard labels that stand for a soft one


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

    def __init__(self, votes: Floats32, labels: Labels, noise: NoiseModel, tick: Tick) -> None:
        """`votes` is (candidates, rows, vote columns)."""
        self._labels, self._noise, self._tick = labels, noise, tick
        self._count = len(votes)
        means = votes.mean(axis=1, dtype=np.float64)
        self._means = votes_by_class(means)
        self._votes = (votes - means[:, None]).reshape(self._count, -1)
        self._spreads = np.sqrt(np.einsum("mc,mc->m", self._votes, self._votes) / votes[0].size) + 1e-6
        self._votes /= self._spreads[:, None]

    @classmethod
    def of(
        cls,
        candidates: Sequence[Floats32],
        sample: Sample,
        rows: Ints,
        noise: NoiseModel | None,
        budget: Budget,
    ) -> Self:
        """The votes on these rows of a sample, whose labels have that noise, or none."""
        rows, labels = Labels.of(sample).thinned(rows, budget.rows(sample.classes))
        if sample.soft_labels is not None:
            places, labels = _hardened(sample.soft_labels[rows], labels)
            rows = rows[places]
        noise = noise or NoiseModel.none(sample.classes, labels.labellers.max(initial=0) + 1)
        return cls(np.array([votes[rows] for votes in candidates]), labels, noise, budget.tick)

    def fit(self) -> Blend:
        theta, intercepts, log_floor = self._minimise(0.0, _EVENNESS)
        theta = theta / self._spreads
        link = Link(float(theta.sum()), intercepts - theta @ self._means, np.exp(log_floor))
        # Votes that say nothing get a scale of zero, and then any one candidate will do.
        return Blend(theta / link.scale if link.scale else np.eye(self._count)[0], link)

    def contributions(self, prices: Floats) -> Floats:
        """How far each candidate moves the logits, if it must save its price for each unit of that.

        Shares cannot tell this: some candidates' votes are far closer to zero than others'.
        """
        return self._minimise(prices, 0.0)[0]

    def _parts(self, point: Floats) -> list[Floats]:
        """θ, the intercepts, and the logs of the floor."""
        return np.split(point, [self._count, self._count + self._labels.classes])

    def _minimise(self, prices: Floats | float, evenness: float) -> list[Floats]:
        count, classes, sizes = self._count, self._labels.classes, self._labels.class_sizes()
        priors = np.log(sizes + 0.5)
        # A start well above zero, where the slope by the floor's log would vanish.
        log_floor = np.full(classes, np.log(sizes.min() / sizes.sum() + 0.002) - 2)
        start = np.concatenate([np.full(count, 1 / count), priors - priors.mean(), log_floor])
        bounds = np.array([(0, np.inf)] * count + [(-50, 50)] * classes + [(-20, 2)] * classes)
        curvature = np.concatenate([np.full(count, 0.05 * sizes.sum()), 0.15 * sizes, 0.01 * sizes + 2]) + 1
        return self._parts(
            minimise(lambda at: self._loss(at, prices, evenness), start, bounds, curvature, self._tick)[0]
        )

    def _loss(self, point: Floats, prices: Floats | float, evenness: float) -> tuple[float, Floats]:
        theta, intercepts, log_floor = self._parts(point)
        floor, gaps = np.exp(log_floor), log_floor - log_floor.mean()
        logits = votes_by_class((theta @ self._votes).reshape(len(self._labels.given), -1)) + intercepts
        loss, by = log_loss(self._labels, logits, floor, self._noise.confusion, self._noise.slips)

        stray, prior_rows = floor.sum(), _STRAY_ROWS + _ORDINARY_ROWS
        loss += prior_rows * np.log1p(stray) - _STRAY_ROWS * np.log(stray)
        unevenness = evenness * (theta - theta.mean())
        loss += theta @ ((_RIDGE * theta + unevenness) / 2 + prices)
        loss += (INTERCEPT_RIDGE * intercepts @ intercepts + _FLOOR_RIDGE * gaps @ gaps) / 2
        by_vote = by.logits if len(floor) > 2 else by.logits[:, 1] - by.logits[:, 0]
        gradient = (
            self._votes @ by_vote.ravel() + _RIDGE * theta + prices + unevenness,
            by.intercepts + INTERCEPT_RIDGE * intercepts,
            (by.floor + prior_rows / (1 + stray) - _STRAY_ROWS / stray) * floor + _FLOOR_RIDGE * gaps,
        )
        return loss, np.concatenate(gradient)


def _hardened(soft_labels: Floats32, labels: Labels) -> tuple[Ints, Labels]:
    """Each row's place once for each class that evenly spaced draws give it, with those as true labels."""
    offsets = np.random.default_rng(0).random((len(soft_labels), 1))
    reached = np.ceil(_DRAWS * soft_labels.cumsum(axis=1) / soft_labels.sum(axis=1)[:, None] - offsets)
    draws = np.diff(reached.clip(0, _DRAWS), prepend=0)
    places, classes = np.nonzero(draws)
    weights = labels.weights[places] * draws[places, classes] / _DRAWS
    checked = np.full(len(places), CHECKED, np.int32)
    return places, Labels(classes.astype(np.int32), checked, weights, labels.classes)
