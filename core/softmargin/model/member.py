"""One ensemble of one learner kind. A model's vote is a weighted mean of its members' votes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.encoded import Encoded
from softmargin.learners.base import Hypotheses, arrays_under, require, take_array
from softmargin.learners.linear.text_scores import OverText
from softmargin.learners.registry import LEARNERS
from softmargin.learners.sample import vote_columns

_KINDS = {kind.hypotheses.kind: kind.hypotheses for kind in LEARNERS.values()}
_MOST_ROUNDS = 1_000_000


def votes_by_class(votes: Floats) -> Floats:
    """One vote for each class along the last axis: [−f, f] with two."""
    return np.concatenate([-votes, votes], axis=-1) if votes.shape[-1] == 1 else votes


@dataclass(frozen=True)
class Member:
    hypotheses: Hypotheses
    weights: Floats  # of each hypothesis; all above zero
    columns: Ints  # the vote column that each hypothesis adds to
    rounds: Ints  # the round that made it, from 1
    background: Floats32 | None = None  # what its kind's explainer needs of the training rows

    def shares(self, rounds: int | None = None) -> Floats:
        """The weights after so many rounds, summing to 1 in each vote column that has begun."""
        weights = self.weights if rounds is None else self.weights * (self.rounds <= rounds)
        totals = np.bincount(self.columns, weights)[self.columns]
        return np.divide(weights, totals, out=np.zeros(len(weights)), where=totals > 0)

    def votes(self, rows: Encoded, classes: int) -> Floats:
        votes = np.zeros((len(rows), vote_columns(classes)))
        self.hypotheses.add_votes(rows, self.shares(), self.columns, votes)
        return votes

    def arrays(self) -> dict[str, NDArray[Any]]:
        own = {"weights": self.weights, "columns": self.columns, "rounds": self.rounds}
        if self.background is not None:
            own["background"] = self.background
        return own | {
            f"{self.hypotheses.kind}.{name}": array for name, array in self.hypotheses.arrays().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints, classes: int) -> Self:
        if over_text := arrays_under(OverText.kind, arrays):
            hypotheses: Hypotheses = OverText.from_arrays(over_text, levels, _read_hypotheses)
        else:
            hypotheses = _read_hypotheses(arrays, levels)
        weights = take_array(arrays, "weights", np.float64, len(hypotheses))
        columns = take_array(arrays, "columns", np.int32, len(hypotheses))
        rounds = take_array(arrays, "rounds", np.int32, len(hypotheses))
        require(
            len(weights) and weights.min() > 0 and weights.max() < 1e100, "a hypothesis has no usable weight"
        )
        require(
            columns.min() >= 0 and columns.max() < vote_columns(classes), "a hypothesis votes for no class"
        )
        require(rounds.min() >= 1 and rounds.max() <= _MOST_ROUNDS, "a hypothesis has an impossible round")
        background = arrays.get("background")
        if background is not None:
            background = take_array(arrays, "background", np.float32, *background.shape)
        return cls(hypotheses, weights, columns, rounds, background)


def _read_hypotheses(arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Hypotheses:
    kinds = [kind for kind in _KINDS if arrays_under(kind, arrays)]
    require(len(kinds) == 1, "a member is of no known kind")
    return _KINDS[kinds[0]].from_arrays(arrays_under(kinds[0], arrays), levels)
