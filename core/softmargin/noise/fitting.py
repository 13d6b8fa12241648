"""Fits a noise model to out-of-fold votes, together with the true classes' probabilities.

    P(true class) = softmax(scales · votes + intercepts)

Overlap between classes fades as the votes grow sure, and noise does not. That is what tells them apart.
Each class has its own scale, or two classes that overlap more than the rest would pass for confused.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from softmargin.arrays import Floats
from softmargin.noise.likelihood import INTERCEPT_RIDGE, Labels, Tick, log_loss, minimise
from softmargin.noise.model import NoiseModel
from softmargin.noise.pairs import Pairs, suspected_pairs

# Weak priors. A rate has a gamma prior, as if so many rows had been seen wrong among so many.
_SCALE_RIDGE = 0.2
_CLASS_SCALE_SPREAD = 0.4  # of the logs of the classes' scales
_LABELLER_SPREAD = 1.2  # of the labellers' log odds of a slip
_SLIPS_SEEN, _SLIPS_AMONG = 0.75, 5.0
_CONFUSIONS_SEEN, _CONFUSIONS_AMONG = 1.5, 3.0

# In nats, against slips alone.
_PRICE_OF_A_PAIR, _PRICE_OF_BOTH = 0.6, 2.5
_STRAY_SLIPS = 0.01  # that a fit of pairs alone may still have

_FEWEST_LABELS = 5  # a labeller with fewer is taken to be as careful as the typical one
_FEWEST_CONFUSED = 4.0  # rows, below which a pair is more the prior's doing than the table's


class Fit(NamedTuple):
    scales: Floats
    intercepts: Floats
    noise: NoiseModel
    loss: float


class _Point(NamedTuple):
    scale: Floats
    class_scales: Floats  # logs, around 0
    intercepts: Floats
    slip: Floats  # the typical labeller's log odds
    labeller_slips: Floats  # added to those
    odds: Floats  # for each pair, the log odds of being taken for the other class

    def packed(self) -> Floats:
        return np.concatenate(self)


class NoiseFitter:
    def __init__(self, votes: Floats, labels: Labels, labellers: int, tick: Tick) -> None:
        """`votes` is (rows, classes), centred and of unit spread."""
        self._votes, self._labels, self._tick = votes, labels, tick
        self._sizes = labels.class_sizes()
        self._workloads = np.bincount(labels.labellers, minlength=labellers)

    def fit(self) -> Fit:
        """The mean of fits with slips alone, confused pairs alone and both, each by its evidence."""
        classes = self._labels.classes
        point, plain = self._minimise(self._start(), Pairs.none())
        fits, prices = [plain], [0.0]
        logits = plain.scales * self._votes + plain.intercepts
        slip = float(plain.noise.slips[self._labels.labellers].mean())
        # Start sharper and with fewer slips: the plain fit has explained the confusion by those two.
        sharper = point._replace(scale=1.5 * point.scale, slip=point.slip - 1.5)
        for pairs in suspected_pairs(logits, self._labels, slip):
            point, both = self._minimise(sharper._replace(odds=np.log(pairs.odds)), pairs)
            kept = np.exp(point.odds) * self._sizes[pairs.true] >= _FEWEST_CONFUSED
            if kept.any() and not kept.all():
                pairs = pairs.take(kept)
                point, both = self._minimise(point._replace(odds=point.odds[kept]), pairs)
            fits += [self._minimise(point, pairs, most_slips=_STRAY_SLIPS)[1], both]
            # The more pairs there were to choose from, the more each must prove.
            price = len(pairs.true) * (_PRICE_OF_A_PAIR + 0.75 * np.log(classes - 1))
            prices += [price, price + _PRICE_OF_BOTH]
        shares = softmax(-np.array([fit.loss for fit in fits]) - prices)
        noise = NoiseModel(
            np.tensordot(shares, [fit.noise.confusion for fit in fits], 1),
            shares @ np.array([fit.noise.slips for fit in fits]),
        )
        return self.calibrate(fits[int(shares.argmax())], noise)

    def calibrate(self, start: Fit, noise: NoiseModel, floor: float = 0.0) -> Fit:
        """The best scale and intercepts under this noise, if a share `floor` of rows defies the votes."""
        classes, length = self._labels.classes, start.scales.mean()
        direction = start.scales / length if length else np.ones(classes)
        votes, floors = self._votes * direction, np.full(classes, floor / classes)

        def loss(point: Floats) -> tuple[float, Floats]:
            scale, intercepts = point[0], point[1:]
            value, by = log_loss(
                self._labels, scale * votes + intercepts, floors, noise.confusion, noise.slips
            )
            value += (_SCALE_RIDGE * scale**2 + INTERCEPT_RIDGE * intercepts @ intercepts) / 2
            by_scale = np.vdot(by.logits, votes) + _SCALE_RIDGE * scale
            return value, np.append(by_scale, by.intercepts + INTERCEPT_RIDGE * intercepts)

        bounds = np.array([(0, np.inf)] + [(-50, 50)] * classes)
        curvature = np.append(0.02 * len(votes), 0.1 * self._sizes) + 1
        point, value = minimise(loss, np.append(length, start.intercepts), bounds, curvature, self._tick)
        return Fit(point[0] * direction, point[1:], noise, value)

    def _start(self) -> _Point:
        priors, rarest = np.log(self._sizes + 0.5), self._sizes.min() / self._sizes.sum()
        return _Point(
            scale=np.array([1.5]),
            class_scales=np.zeros(len(priors)),
            intercepts=priors - priors.mean(),
            slip=logit([np.clip(rarest / 2, 0.001, 0.1)]),
            labeller_slips=np.zeros(len(self._workloads)),
            odds=np.empty(0),
        )

    def _minimise(self, start: _Point, pairs: Pairs, most_slips: float = 1.0) -> tuple[_Point, Fit]:
        rows, classes = self._votes.shape
        ends = np.cumsum([len(part) for part in start])[:-1]
        is_known = (self._workloads >= _FEWEST_LABELS) & (len(self._workloads) > 1)
        class_reach = 3.0 * (classes > 2)  # two classes share one vote
        # Odds below 1 keep each class more often right than taken for any one other.
        lowest = [0.0], [-class_reach], [-50.0], [-12.0], -8.0 * is_known, [-9.0]
        highest = (
            [np.inf],
            [class_reach],
            [50.0],
            [logit(min(most_slips, 1 - 1 / classes))],
            8.0 * is_known,
            [-0.05],
        )
        curvature = (
            *([0.02 * rows], 0.2 * self._sizes + 10, 0.1 * self._sizes),
            *([0.02 * rows], 0.02 * self._workloads, 0.05 * self._sizes[pairs.true]),
        )
        low, high, curvatures = (
            np.concatenate(
                [np.broadcast_to(each, len(part)) for each, part in zip(parts, start, strict=True)]
            )
            for parts in (lowest, highest, curvature)
        )
        found, loss = minimise(
            lambda packed: self._loss(_Point(*np.split(packed, ends)), pairs),
            start.packed(),
            np.column_stack([low, high]),
            curvatures + 1,
            self._tick,
        )
        point = _Point(*np.split(found, ends))
        # The prior's pull away from zero is no evidence against a fit.
        loss += _CONFUSIONS_SEEN * point.odds.sum() + _SLIPS_SEEN * np.log(expit(point.slip[0]))
        return point, Fit(
            point.scale * np.exp(point.class_scales), point.intercepts, _noise(point, pairs), loss
        )

    def _loss(self, point: _Point, pairs: Pairs) -> tuple[float, Floats]:
        noise, factors = _noise(point, pairs), np.exp(point.class_scales)
        logits = self._votes * (point.scale * factors) + point.intercepts
        loss, by = log_loss(self._labels, logits, np.zeros(len(factors)), noise.confusion, noise.slips)

        by_scales = np.einsum("ik,ik->k", by.logits, self._votes) * factors
        by_slips = by.slips * noise.slips * (1 - noise.slips)
        by_odds = noise.confusion * (by.confusion - (by.confusion * noise.confusion).sum(axis=1)[:, None])
        slip, odds = expit(point.slip), np.exp(point.odds)
        ridges = _SCALE_RIDGE, _CLASS_SCALE_SPREAD**-2, INTERCEPT_RIDGE, 0, _LABELLER_SPREAD**-2, 0
        pulls = np.concatenate([ridge * part for ridge, part in zip(ridges, point, strict=True)])
        loss += pulls @ point.packed() / 2
        loss += (_SLIPS_AMONG * slip - _SLIPS_SEEN * np.log(slip)).sum()
        loss += (_CONFUSIONS_AMONG * odds - _CONFUSIONS_SEEN * point.odds).sum()
        gradient = _Point(
            scale=by_scales.sum(keepdims=True),
            class_scales=point.scale * by_scales,
            intercepts=by.intercepts,
            slip=by_slips.sum() + (_SLIPS_AMONG * slip - _SLIPS_SEEN) * (1 - slip),
            labeller_slips=by_slips,
            odds=by_odds[pairs.true, pairs.taken_for] + _CONFUSIONS_AMONG * odds - _CONFUSIONS_SEEN,
        )
        return loss, gradient.packed() + pulls


def _noise(point: _Point, pairs: Pairs) -> NoiseModel:
    odds = np.eye(len(point.intercepts))
    odds[pairs.true, pairs.taken_for] = np.exp(point.odds)
    return NoiseModel(odds / odds.sum(axis=1, keepdims=True), expit(point.slip + point.labeller_slips))
