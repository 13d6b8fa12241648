"""Measures with a small, quick model how much harder one kind of fold is than random ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.encoded import Encoded
from softmargin.learners.kind import FitContext
from softmargin.learners.sample import Sample
from softmargin.model.member import votes_by_class
from softmargin.search.fitting import fit
from softmargin.search.folds import Fold
from softmargin.search.parameters import expand
from softmargin.validation.points import project, spread_out

FOLDS = 3
_MOST_COLUMNS = 100
_MOST_CLASSES = 4  # more are merged, which leaves as much to remember at a fraction of the cost
_TREES = {"rounds": 24, "depth": 8, "c": 0.01, "learning_rate": 0.5, "smoothing": 3}
_STANDARD_ERRORS = 2.5


class Gap(NamedTuple):
    """Errors on the same rows."""

    random: float
    apart: float  # with entities held out, or later rows
    is_balanced: bool  # whether the classes weigh alike in them

    @property
    def size(self) -> float:
        return self.apart - self.random


@dataclass(frozen=True)
class Probe:
    matrix: Matrix
    levels: Ints
    labels: Ints
    is_balanced: bool = False

    @classmethod
    def of(cls, sample: Sample, rows: Ints, columns: Ints) -> "Probe":
        """On these rows and dense columns of a sample, and its texts."""
        columns = columns[spread_out(len(columns), _MOST_COLUMNS)]
        texts = [project(block[rows], 16) for block in sample.rows.sparse]
        matrix = np.hstack([sample.matrix[np.ix_(rows, columns)], *texts])
        levels = np.zeros(matrix.shape[1], np.int32)
        levels[: len(columns)] = sample.levels[columns]
        ranks = np.argsort(np.argsort(-np.bincount(sample.labels), kind="stable"))
        return cls(matrix, levels, (ranks[sample.labels[rows]] % _MOST_CLASSES).astype(np.int32))

    def with_category(self, codes: Ints) -> "Probe":
        matrix = np.column_stack([self.matrix, codes.astype(np.float32)])
        return replace(self, matrix=matrix, levels=np.append(self.levels, np.int32(codes.max() + 1)))

    @property
    def weights(self) -> Floats:
        weights = 1 / np.bincount(self.labels)[self.labels] if self.is_balanced else np.ones(len(self.labels))
        return weights / weights.mean()

    @property
    def baseline_error(self) -> float:
        return float(1 - np.bincount(self.labels, self.weights).max() / len(self.labels))

    def mistakes(self, folds: Sequence[Fold]) -> Floats:
        """The weight of each held-out row that is answered wrongly, and else 0."""
        classes = max(int(self.labels.max()) + 1, 2)
        rows = Encoded(np.ascontiguousarray(self.matrix))
        sample = Sample(rows, self.levels, self.labels, self.weights, classes)
        [candidate] = expand("adaboost_reg", "tree", _TREES, sample)
        wrong = np.zeros(len(rows))
        for fold in folds:
            member = fit(FitContext(sample[fold.training]), candidate).member
            votes = votes_by_class(member.votes(rows[fold.held_out], classes))
            wrong[fold.held_out] = votes.argmax(axis=1) != self.labels[fold.held_out]
        return wrong * sample.sample_weight

    def gap(self, random: Floats, apart: Floats, least: float) -> Gap | None:
        """From two sets of mistakes on the same rows, if it is beyond chance and large enough to matter."""
        # With a rare class, every error is small.
        least = min(least, 10 * least * self.baseline_error)
        chance = _STANDARD_ERRORS * np.std(apart - random) / np.sqrt(len(apart))
        gap = Gap(float(random.mean()), float(apart.mean()), self.is_balanced)
        return gap if gap.size > max(least, chance) else None
