"""The one scorer: encoded rows to votes, margins, labels and probabilities."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.compiled import kernel
from softmargin.encoded import Encoded
from softmargin.learners.sample import vote_columns
from softmargin.model.link import Link
from softmargin.model.member import Member, votes_by_class


class Prediction(NamedTuple):
    labels: Ints  # positions in the model's classes
    probabilities: Floats | None
    vote_columns: Floats

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The rows of each part in turn."""
        fields = zip(*parts, strict=True)
        return cls._make(None if blocks[0] is None else np.concatenate(blocks) for blocks in fields)

    @property
    def votes(self) -> Floats:
        """(rows, classes), in [-1, 1] even after rounding."""
        return np.clip(votes_by_class(self.vote_columns), -1, 1)


class Scorer:
    def __init__(self, members: Sequence[Member], shares: Floats, link: Link | None, classes: int) -> None:
        self.members, self.shares, self.link, self.classes = members, shares, link, classes
        self.columns = vote_columns(classes)
        self._whole = self._parts(None)

    def votes(self, rows: Encoded, rounds: int | None = None) -> Floats:
        """(rows, vote columns), with every member cut after so many rounds."""
        votes = np.zeros((len(rows), self.columns))
        for member, weights in self._whole if rounds is None else self._parts(rounds):
            member.hypotheses.add_votes(rows, weights, member.columns, votes)
        return votes

    def decide(self, votes: Floats) -> Prediction:
        if self.link is None:
            return Prediction(votes_by_class(votes).argmax(axis=1), None, votes)
        labels, probabilities = self.link.apply(votes)
        return Prediction(labels, probabilities, votes)

    def cost(self) -> float:
        """Rough microseconds to score a row."""
        return sum(member.hypotheses.cost(weights) for member, weights in self._whole)

    def _parts(self, rounds: int | None) -> list[tuple[Member, Floats]]:
        pairs = zip(self.members, self.shares, strict=True)
        return [(member, share * member.shares(rounds)) for member, share in pairs]


def margins_of(votes: Floats, labels: Ints) -> Floats:
    """Half of each row's own vote less the best other: y·f with two classes."""
    margins = np.empty(len(votes))
    fill_margins(np.ascontiguousarray(votes.T), labels.astype(np.int32, copy=False), margins)
    return np.clip(margins, -1, 1)


@kernel
def fill_margins(votes: Floats, labels: Ints, margins: Floats) -> None:
    """`votes` is (vote columns, rows) here, so that the loops vectorise."""
    if len(votes) == 1:
        for row in range(len(labels)):
            margins[row] = votes[0, row] * (2 * labels[row] - 1)
        return
    for row in range(len(labels)):
        margins[row] = -1.0
    for column in range(len(votes)):
        for row in range(len(labels)):
            other = -1.0 if labels[row] == column else votes[column, row]
            margins[row] = other if other > margins[row] else margins[row]
    for row in range(len(labels)):
        margins[row] = (votes[labels[row], row] - margins[row]) / 2
