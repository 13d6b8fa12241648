"""The loss of a noise model and of the true classes' logits together, with weak priors.

    logits = scale · (class factors · votes + Σ_pairs gain · the pair's difference of votes) + intercepts

The factors and gains let two classes overlap more than the rest. Without them they would pass for confused.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, logit

from softmargin.arrays import Floats
from softmargin.noise.likelihood import INTERCEPT_RIDGE, Labels, Tick, log_loss, minimise
from softmargin.noise.model import NoiseModel
from softmargin.noise.pairs import Pairs

SCALE_RIDGE = 0.2
_FACTOR_SPREAD, _GAIN_SPREAD = 0.4, 0.18
_LABELLER_SPREAD = 1.2  # of the labellers' log odds of a slip
# A rate has a gamma prior, as if so many rows had been seen wrong among so many.
_SLIPS_SEEN, _SLIPS_AMONG = 0.75, 5.0
_CONFUSIONS_SEEN, _CONFUSIONS_AMONG = 1.5, 3.0

_FEWEST_LABELS = 5  # a labeller with fewer is taken to be as careful as the typical one


class Fit(NamedTuple):
    scale: float
    mixing: csr_array  # (classes, classes): the factors and gains
    intercepts: Floats
    noise: NoiseModel
    loss: float

    def logits(self, votes: Floats) -> Floats:
        return self.scale * (votes @ self.mixing) + self.intercepts


class Point(NamedTuple):
    scale: Floats
    factors: Floats  # logs
    gains: Floats
    intercepts: Floats
    slip: Floats  # the typical labeller's log odds
    labeller_slips: Floats  # added to those
    odds: Floats  # for each pair, the log odds of being taken for the other class


class Objective:
    def __init__(self, votes: Floats, labels: Labels, labellers: int, close: Pairs, tick: Tick) -> None:
        """`votes` is (rows, classes), centred and of unit spread. The `close` pairs get a gain."""
        self._votes, self._labels, self._tick = votes, labels, tick
        self._sizes = labels.class_sizes()
        self._workloads = np.bincount(labels.labellers, minlength=labellers)
        self._contrasts = close.contrasts(labels.classes)
        self._differences = votes @ self._contrasts.T

    def start(self) -> Point:
        priors, rarest = np.log(self._sizes + 0.5), self._sizes.min() / self._sizes.sum()
        return Point(
            scale=np.array([1.5]),
            factors=np.zeros(len(priors)),
            gains=np.zeros(self._contrasts.shape[0]),
            intercepts=priors - priors.mean(),
            slip=logit([np.clip(rarest / 2, 0.001, 0.1)]),
            labeller_slips=np.zeros(len(self._workloads)),
            odds=np.empty(0),
        )

    def minimise(self, start: Point, pairs: Pairs, most_slips: float = 1.0) -> tuple[Point, Fit]:
        rows, classes = self._votes.shape
        is_known = (self._workloads >= _FEWEST_LABELS) & (len(self._workloads) > 1)
        factor_reach = 3.0 * (classes > 2)  # two classes share one vote
        # For each part of a point: its bounds, and about how sharply the loss curves along it.
        axes: tuple[tuple[ArrayLike, ArrayLike, ArrayLike], ...] = (
            (0, np.inf, 0.02 * rows),
            (-factor_reach, factor_reach, 0.2 * self._sizes + 10),
            (-0.5, 0.5, 0.5 * rows / classes + 10),
            (-50, 50, 0.1 * self._sizes),
            (-12, logit(min(most_slips, 1 - 1 / classes)), 0.02 * rows),
            (-8.0 * is_known, 8.0 * is_known, 0.02 * self._workloads),
            (-9, -0.05, 0.05 * self._sizes[pairs.true]),  # a class is more often right than taken for another
        )
        table = np.hstack([np.broadcast_arrays(*axis, part) for axis, part in zip(axes, start, strict=True)])
        ends = np.cumsum([len(part) for part in start])[:-1]
        found, loss = minimise(
            lambda packed: self._loss(Point(*np.split(packed, ends)), pairs),
            start=table[3],
            bounds=table[:2].T,
            curvature=table[2] + 1,
            tick=self._tick,
        )
        point = Point(*np.split(found, ends))
        # The prior's pull away from zero is no evidence against a fit.
        loss += _CONFUSIONS_SEEN * point.odds.sum() + _SLIPS_SEEN * np.log(expit(point.slip[0]))
        gains = self._contrasts.T @ diags_array(point.gains) @ self._contrasts if len(point.gains) else 0
        mixing = csr_array(diags_array(np.exp(point.factors))) + gains
        return point, Fit(point.scale[0], mixing, point.intercepts, _noise(point, pairs), loss)

    def _loss(self, point: Point, pairs: Pairs) -> tuple[float, Floats]:
        noise, factors = _noise(point, pairs), np.exp(point.factors)
        logits = self._votes * (point.scale * factors) + point.intercepts
        if len(point.gains):
            logits += (self._differences * (point.scale * point.gains)) @ self._contrasts
        loss, by = log_loss(self._labels, logits, np.zeros(len(factors)), noise.confusion, noise.slips)

        by_factors = np.einsum("ik,ik->k", by.logits, self._votes) * factors
        by_gains = point.gains
        if len(point.gains):
            by_gains = np.einsum("ip,ip->p", by.logits @ self._contrasts.T, self._differences)
        by_slips = by.slips * noise.slips * (1 - noise.slips)
        by_odds = noise.confusion * (by.confusion - (by.confusion * noise.confusion).sum(axis=1)[:, None])

        slip, odds = expit(point.slip), np.exp(point.odds)
        ridges = (
            SCALE_RIDGE,
            _FACTOR_SPREAD**-2,
            _GAIN_SPREAD**-2,
            INTERCEPT_RIDGE,
            0,
            _LABELLER_SPREAD**-2,
            0,
        )
        pulls = np.concatenate([ridge * part for ridge, part in zip(ridges, point, strict=True)])
        loss += pulls @ np.concatenate(point) / 2
        loss += (_SLIPS_AMONG * slip - _SLIPS_SEEN * np.log(slip)).sum()
        loss += (_CONFUSIONS_AMONG * odds - _CONFUSIONS_SEEN * point.odds).sum()
        gradient = Point(
            scale=by_factors.sum(keepdims=True) + by_gains @ point.gains,
            factors=point.scale * by_factors,
            gains=point.scale * by_gains,
            intercepts=by.intercepts,
            slip=by_slips.sum() + (_SLIPS_AMONG * slip - _SLIPS_SEEN) * (1 - slip),
            labeller_slips=by_slips,
            odds=by_odds[pairs.true, pairs.taken_for] + _CONFUSIONS_AMONG * odds - _CONFUSIONS_SEEN,
        )
        return loss, np.concatenate(gradient) + pulls


def _noise(point: Point, pairs: Pairs) -> NoiseModel:
    odds = np.eye(len(point.intercepts))
    odds[pairs.true, pairs.taken_for] = np.exp(point.odds)
    return NoiseModel(odds / odds.sum(axis=1, keepdims=True), expit(point.slip + point.labeller_slips))
