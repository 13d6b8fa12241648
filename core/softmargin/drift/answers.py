"""What validation says of a model's answers: how its votes spread, and how often an answer is right."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Ints
from softmargin.learners.base import require, take_array
from softmargin.vote_grid import REACHES, STEPS, STEPS_A_SIDE, reach_of

_PRIOR_SPREAD = 0.5  # draws the slope of a class with few rows towards 1


class Answers(NamedTuple):
    labels: Ints
    probabilities: Floats | None
    vote_columns: Floats


@dataclass(frozen=True)
class AnswerReference:
    reach: Floats  # one number: votes are counted in even steps from minus it to plus it
    votes: Ints  # validation's rows in each step; none without validation
    labels: Ints  # those that it gave each class
    # (2, classes): the intercept and slope from a class's probability, which speaks of the true class, to
    # the chance of that label. Where labels are wrong at random, the one is linear in the other.
    lines: Floats

    @classmethod
    def fit(cls, answers: Answers, given: Ints, weights: Floats) -> Self:
        """From validation's answers, and the labels and weights of its rows."""
        assert answers.probabilities is not None
        votes = _plain_votes(answers.vote_columns)
        reach = np.array([reach_of(votes)])
        lines = [
            _line(chances, given == label, weights) for label, chances in enumerate(answers.probabilities.T)
        ]
        labels = np.bincount(answers.labels, minlength=len(lines))
        return cls(reach, _count_votes(votes, reach[0]), labels, np.array(lines).T.copy())

    @classmethod
    def unvalidated(cls, classes: int) -> Self:
        return cls(np.ones(1), np.zeros(STEPS, np.int64), np.zeros(classes, np.int64), np.zeros((2, classes)))

    def count(self, answers: Answers) -> tuple[Ints, Ints, Floats]:
        """The rows in each step of the vote, the rows of each label, and their expected errors."""
        labels, classes = answers.labels, len(self.labels)
        errors = np.zeros(len(labels))
        if answers.probabilities is not None:
            intercepts, slopes = self.lines[:, labels]
            errors = (1 - intercepts - slopes * answers.probabilities[np.arange(len(labels)), labels]).clip(
                0, 1
            )
        votes = _count_votes(_plain_votes(answers.vote_columns), self.reach[0])
        by_label = np.bincount(labels, errors, classes).astype(np.float64)
        return votes, np.bincount(labels, minlength=classes), by_label

    def arrays(self) -> dict[str, NDArray[Any]]:
        return vars(self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], classes: int) -> Self:
        reach = take_array(arrays, "reach", np.float64, 1)
        votes, labels = (
            take_array(arrays, "votes", np.int64, STEPS),
            take_array(arrays, "labels", np.int64, classes),
        )
        lines = take_array(arrays, "lines", np.float64, 2, classes)
        require(
            reach[0] in REACHES and np.abs(lines).max() < 1e12, "its record of validation is out of range"
        )
        require(are_counts(votes) and are_counts(labels), "its record of validation has impossible counts")
        return cls(reach, votes, labels, lines)


def are_counts(counts: Ints) -> bool:
    return bool(((counts >= 0) & (counts < 2**40)).all())


def _plain_votes(vote_columns: Floats) -> Floats:
    """With two classes the vote for the second, and with more half the lead of the largest."""
    if vote_columns.shape[1] == 1:
        return vote_columns[:, 0].clip(-1, 1)
    second, first = np.partition(vote_columns, -2, axis=1)[:, -2:].T
    return ((first - second) / 2).clip(0, 1)


def _count_votes(votes: Floats, reach: float) -> Ints:
    steps = np.ceil((votes / reach + 1) * STEPS_A_SIDE).clip(1, STEPS) - 1
    return np.bincount(steps.astype(np.int64), minlength=STEPS)


def _line(chances: Floats, outcomes: NDArray[np.bool_], weights: Floats) -> tuple[float, float]:
    weights = weights / weights.mean()
    mean, rate = np.average(chances, weights=weights), np.average(outcomes, weights=weights)
    weighted = weights * (chances - mean)
    slope = ((weighted * outcomes).sum() + _PRIOR_SPREAD) / ((weighted * chances).sum() + _PRIOR_SPREAD)
    return rate - slope * mean, slope
