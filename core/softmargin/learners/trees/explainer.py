"""The contributions of trees. Their background is each leaf's share of the training rows, its cover.

A feature is one player, with all its columns. A target statistic of several features is a player of its own,
whose Shapley value those features share equally: it says nothing without each of them.
"""

import math
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.encoded import Encoded
from softmargin.errors import ConflictError
from softmargin.learners.base import require
from softmargin.learners.explaining import Attribution, Explainer
from softmargin.learners.trees.lanes import LANES
from softmargin.learners.trees.predictor import Trees
from softmargin.learners.trees.shapley import Paths, add_shapley_values, trace_paths, weigh_leaves
from softmargin.threads import row_blocks

_LEAST_COVER = np.float32(1e-9)  # a new row can reach a leaf that no training row does
_MICROSECONDS_FOR_A_SPLIT = 0.013
_ROWS_AT_ONCE = 32  # they share each tree while it is in the cache


class TreeExplainer(Explainer[Trees]):
    def __post_init__(self) -> None:
        if self.background is None:
            raise ConflictError(
                "This model was trained by an earlier release, whose trees lack what an explanation needs. "
                "Retrain it."
            )
        are_shares = ((self.background >= _LEAST_COVER) & (self.background <= 1)).all()
        require(are_shares and self.background.shape == self.hypotheses.values.shape, "a leaf has no cover")

    @classmethod
    def summarise(cls, hypotheses: Trees, rows: Encoded, sample_weight: Floats) -> Floats32:
        binned, shares = hypotheses.bins.apply(rows.dense), sample_weight / sample_weight.sum()
        covers = weigh_leaves(binned, hypotheses.splits, hypotheses.starts, shares)
        return covers.astype(np.float32).clip(_LEAST_COVER, 1)

    def add(self, rows: Encoded, wanted: Ints, attribution: Attribution) -> None:
        trees, sharing = self.hypotheses, self._players[1]
        for block in row_blocks(len(rows), _ROWS_AT_ONCE):
            by_row = np.ascontiguousarray(trees.bins.apply(rows.dense[block]).T)
            found = np.zeros((len(by_row), sharing.shape[1], LANES))
            for points in self._quadrature:
                add_shapley_values(
                    by_row,
                    trees.splits,
                    trees.starts,
                    self.columns,
                    self._paths,
                    points,
                    wanted[block],
                    found,
                )
            attribution.contributions[block] += (sharing @ found.sum(axis=2).T).T
        attribution.baselines[:] += self._baselines[wanted]

    def cost(self) -> float:
        return 1 + _MICROSECONDS_FOR_A_SPLIT * len(self.hypotheses.splits) / self.vote_columns

    @cached_property
    def _players(self) -> tuple[Ints, csr_array]:
        """The player of each column of bins, and the share of each player that each feature gets."""
        statistics, of_columns = self.hypotheses.bins.statistics, self.sources.dense.tolist()
        numbers = {frozenset([feature]): feature for feature in range(self.sources.features)}
        for columns in statistics.columns:
            features = frozenset(self.sources.dense[columns[columns >= 0]].tolist())
            of_columns += [numbers.setdefault(features, len(numbers))] * statistics.buckets.shape[1]
        entries = [(1 / len(team), member, player) for team, player in numbers.items() for member in team]
        shares, *places = zip(*entries, strict=True)
        return np.array(of_columns, np.int32), csr_array(
            (shares, places), (self.sources.features, len(numbers))
        )

    @cached_property
    def _paths(self) -> Paths:
        trees = self.hypotheses
        assert self.background is not None
        values = np.repeat(self.weights, np.diff(trees.starts) + 1) * trees.values
        return trace_paths(trees.splits, trees.starts, values, self.background, self._players[0])

    @cached_property
    def _quadrature(self) -> Floats:
        """(groups, 2, LANES): points from 0 to 1, and their weights. Only very deep trees need two groups."""
        groups = math.ceil(self._paths.most_players / (2 * LANES))
        points, weights = np.polynomial.legendre.leggauss(groups * LANES)
        return np.stack([(points + 1).reshape(groups, LANES), weights.reshape(groups, LANES)], axis=1) / 2

    @cached_property
    def _baselines(self) -> Floats:
        of_leaves = np.repeat(self.columns, np.diff(self.hypotheses.starts) + 1)
        return np.bincount(of_leaves, self._paths.masses, self.vote_columns).astype(np.float64)
