"""Fits a noise model to out-of-fold votes, together with the true classes' probabilities.

Overlap between classes fades as the votes grow sure, and noise does not. That is what tells them apart.
"""

import numpy as np
from scipy.special import softmax

from softmargin.arrays import Floats
from softmargin.noise.likelihood import INTERCEPT_RIDGE, Labels, Tick, log_loss, minimise
from softmargin.noise.model import NoiseModel
from softmargin.noise.objective import SCALE_RIDGE, Fit, Objective, Point
from softmargin.noise.pairs import Pairs, suspected_pairs

# In nats, against slips alone.
_PRICE_OF_A_PAIR, _PRICE_OF_BOTH = 0.6, 2.5
_PRICE_OF_A_REVERSE = 2.0  # two classes that are each taken for the other more often just overlap
_STRAY_SLIPS = 0.01  # that a fit of pairs alone may still have
_FEWEST_CONFUSED = 4.0  # rows, below which a pair is more the prior's doing than the table's


class NoiseFitter:
    def __init__(self, votes: Floats, labels: Labels, labellers: int, tick: Tick) -> None:
        """`votes` is (rows, classes), centred and of unit spread."""
        self._votes, self._labels, self._labellers, self._tick = votes, labels, labellers, tick
        self._sizes = labels.class_sizes()

    def fit(self) -> Fit:
        """The mean of fits with slips alone, confused pairs alone and both, each by its evidence."""
        objective = self._objective(Pairs.none())
        point, plain = objective.minimise(objective.start(), Pairs.none())
        slip = float(plain.noise.slips[self._labels.labellers].mean())
        rivals = suspected_pairs(plain.logits(self._votes), self._labels, slip)
        if rivals and self._labels.classes > 2:
            objective = self._objective(close=rivals[0])
            point, plain = objective.minimise(point._replace(gains=objective.start().gains), Pairs.none())

        # Start sharper and with fewer slips: the plain fit has explained the confusion by those two.
        sharper = point._replace(scale=1.5 * point.scale, gains=0 * point.gains, slip=point.slip - 1.5)
        fits = [plain, *(fit for pairs in rivals for fit in self._fits_with(pairs, objective, sharper))]
        shares = softmax([-fit.loss for fit in fits])
        noise = NoiseModel(
            np.tensordot(shares, [fit.noise.confusion for fit in fits], 1),
            shares @ np.array([fit.noise.slips for fit in fits]),
        )
        return self.calibrate(fits[int(shares.argmax())], noise)

    def calibrate(self, start: Fit, noise: NoiseModel, floor: float = 0.0) -> Fit:
        """The best scale and intercepts under this noise, if a share `floor` of rows defies the votes."""
        classes = self._labels.classes
        votes, floors = np.ascontiguousarray(self._votes @ start.mixing), np.full(classes, floor / classes)

        def loss(point: Floats) -> tuple[float, Floats]:
            scale, intercepts = point[0], point[1:]
            value, by = log_loss(
                self._labels, scale * votes + intercepts, floors, noise.confusion, noise.slips
            )
            value += (SCALE_RIDGE * scale**2 + INTERCEPT_RIDGE * intercepts @ intercepts) / 2
            by_scale = np.vdot(by.logits, votes) + SCALE_RIDGE * scale
            return value, np.append(by_scale, by.intercepts + INTERCEPT_RIDGE * intercepts)

        bounds = np.array([(0, np.inf)] + [(-50, 50)] * classes)
        curvature = np.append(0.02 * len(votes), 0.1 * self._sizes) + 1
        point, value = minimise(loss, np.append(start.scale, start.intercepts), bounds, curvature, self._tick)
        return Fit(point[0], start.mixing, point[1:], noise, value)

    def _objective(self, close: Pairs) -> Objective:
        return Objective(self._votes, self._labels, self._labellers, close, self._tick)

    def _fits_with(self, pairs: Pairs, objective: Objective, start: Point) -> list[Fit]:
        """Each one's loss includes the price of what it assumes."""
        point, with_slips = objective.minimise(start._replace(odds=np.log(pairs.odds)), pairs)
        pairs = pairs._replace(odds=np.exp(point.odds))
        kept = pairs.odds * self._sizes[pairs.true] >= _FEWEST_CONFUSED
        if kept.any() and not kept.all():
            return self._fits_with(pairs.take(kept), objective, point)
        _, alone = objective.minimise(point, pairs, most_slips=_STRAY_SLIPS)
        is_reverse = pairs.reverses()
        # The more pairs there were to choose from, the more each must prove.
        price = len(pairs.true) * (_PRICE_OF_A_PAIR + 0.75 * np.log(self._labels.classes - 1))
        price += is_reverse.sum() * _PRICE_OF_A_REVERSE
        fits = [
            alone._replace(loss=alone.loss + price),
            with_slips._replace(loss=with_slips.loss + price + _PRICE_OF_BOTH),
        ]
        return fits + (self._fits_with(pairs.take(~is_reverse), objective, point) if is_reverse.any() else [])
