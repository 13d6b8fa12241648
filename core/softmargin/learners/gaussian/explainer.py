"""The contributions of kernel members: Shapley values by antithetic permutation sampling.

A walk goes from a background point to the row one feature at a time, and credits each feature with the change
in the vote. Each order of the features is also walked backwards, which is exact for effects of one feature
or two. The orders are fixed, so a row always gets the same answer.
"""

from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.encoded import Encoded
from softmargin.learners.base import Hypotheses, require
from softmargin.learners.explaining import Attribution, Explainer
from softmargin.learners.gaussian.scoring import ROWS_AT_ONCE, GaussianHypotheses

_STEPS = 192  # of all walks together, unless one order and its reverse take more
_MOST_POINTS = 16
_FEWEST_ROWS_IN_A_MEAN = 10


class _Walks(NamedTuple):
    features: Ints  # those that have an axis
    turns: Ints  # (walks, features): how many steps come before each feature's
    turns_of_axes: Ints  # (walks, width)
    origins: Floats32  # (walks, width)


class GaussianExplainer(Explainer[GaussianHypotheses]):
    def __post_init__(self) -> None:
        if (points := self.background) is not None:
            fits = points.shape[1:] == (self.hypotheses.space.width,) and 0 < len(points) <= _MOST_POINTS
            require(fits, "a background does not fit its space")

    @classmethod
    def summarise(cls, hypotheses: GaussianHypotheses, rows: Encoded, sample_weight: Floats) -> Floats32:
        """A Latin hypercube: a column's values are the means of its equal slices, in an order of its own."""
        space, random = hypotheses.space, np.random.default_rng(0)
        count = max(min(_count_orders(rows.dense.shape[1]), len(rows) // _FEWEST_ROWS_IN_A_MEAN), 1)
        points, background = space.transform(rows.dense), np.zeros((count, space.width), np.float32)
        for source in np.unique(space.sources):
            order, axes = np.argsort(rows.dense[:, source], kind="stable"), space.sources == source
            slices = zip(random.permutation(count), np.array_split(order, count), strict=True)
            of_source = points[:, axes]
            for place, members in slices:
                background[place, axes] = np.average(of_source[members], 0, sample_weight[members])
        return background

    def add(self, rows: Encoded, wanted: Ints, attribution: Attribution) -> None:
        walks = self._walks
        for row, column in enumerate(wanted):
            votes = self._votes_on_walks(self.hypotheses.space.transform(rows.dense[row : row + 1]), column)
            credits = np.take_along_axis(np.diff(votes), walks.turns, axis=1)
            attribution.baselines[row] += votes[:, 0].mean()
            attribution.contributions[row, walks.features] += credits.mean(axis=0)

    def cost(self) -> float:
        walks, features = self._walks.turns.shape
        return 50 + walks * (features + 1) * cast(Hypotheses, self.hypotheses).cost(self.weights)

    def _votes_on_walks(self, point: Floats32, column: int) -> Floats:
        """(walks, steps + 1)."""
        walks, is_own = self._walks, self.columns == column
        votes, weights = np.empty((len(walks.turns), len(walks.features) + 1)), self.weights * is_own
        for first in range(0, votes.size, ROWS_AT_ONCE):
            walk, steps = np.divmod(np.arange(first, min(first + ROWS_AT_ONCE, votes.size)), votes.shape[1])
            points = np.where(walks.turns_of_axes[walk] < steps[:, None], point, walks.origins[walk])
            votes[walk, steps] = (self.hypotheses.values(points, weights)[:, is_own] * weights[is_own]).sum(1)
        return votes

    @cached_property
    def _walks(self) -> _Walks:
        space, random = self.hypotheses.space, np.random.default_rng(0)
        features, of_axes = np.unique(self.sources.dense[space.sources], return_inverse=True)
        # With no background, they start where every value is missing, which for a number is its mean.
        points = np.zeros((1, space.width), np.float32) if self.background is None else self.background
        origins = np.tile(points, (max(_count_orders(len(features)) // len(points), 1), 1))
        forwards = np.array([random.permutation(len(features)) for _ in origins])
        turns = np.concatenate([forwards, len(features) - 1 - forwards])
        return _Walks(features, turns, turns[:, of_axes], np.tile(origins, (2, 1)))


def _count_orders(features: int) -> int:
    return int(np.clip(_STEPS // (2 * features), 1, _MOST_POINTS))
