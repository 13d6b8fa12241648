"""Measures with a small, quick model how much harder one kind of fold is than random ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.encoded import Encoded
from softmargin.learners.kind import FitContext
from softmargin.learners.sample import Sample
from softmargin.model.scorer import margins_of
from softmargin.search.fitting import fit
from softmargin.search.folds import Fold
from softmargin.search.parameters import expand

FOLDS = 3
_MOST_CLASSES = 4  # more are merged, which leaves as much to remember at a fraction of the cost
_TREES = {"rounds": 24, "depth": 8, "c": 0.01, "learning_rate": 0.5, "smoothing": 3}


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
    points: Matrix
    labels: Ints
    is_balanced: bool = False

    @classmethod
    def of(cls, points: Matrix, labels: Ints) -> Self:
        ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
        return cls(points, (ranks[labels] % _MOST_CLASSES).astype(np.int32))

    @property
    def weights(self) -> Floats:
        weights = 1 / np.bincount(self.labels)[self.labels] if self.is_balanced else np.ones(len(self.labels))
        return weights / weights.mean()

    @property
    def baseline_error(self) -> float:
        return float(1 - np.bincount(self.labels, self.weights).max() / len(self.labels))

    def margins(self, folds: Sequence[Fold], category: Ints | None = None) -> Floats:
        """Of each row that a fold holds out. Below zero it is wrong. `category` is one more column."""
        classes = max(int(self.labels.max()) + 1, 2)
        matrix, levels = self.points, np.zeros(self.points.shape[1], np.int32)
        if category is not None:
            matrix, levels = (
                np.column_stack([matrix, category]),
                np.append(levels, np.int32(category.max() + 1)),
            )
        rows = Encoded(np.ascontiguousarray(matrix, np.float32))
        sample = Sample(rows, levels, self.labels, self.weights, classes)
        [candidate] = expand("adaboost_reg", "tree", _TREES, sample)
        margins = np.zeros(len(rows))
        for fold in folds:
            votes = fit(FitContext(sample[fold.training]), candidate).member.votes(
                rows[fold.held_out], classes
            )
            margins[fold.held_out] = margins_of(votes, self.labels[fold.held_out])
        return margins

    def gap(
        self, random: Floats, apart: Floats, least: float, rows: Ints | slice = slice(None)
    ) -> Gap | None:
        """From two sets of margins, if on these rows it is beyond chance and large enough to matter."""
        random, apart, weights = random[rows], apart[rows], self.weights[rows]
        errors = (float(np.average(margins <= 0, weights=weights)) for margins in (random, apart))
        gap = Gap(next(errors), next(errors), self.is_balanced)
        # Rows near the boundary fall either way by luck, so a smoothed error is the sharper test.
        is_sure = _standard_errors(weights * (_smoothed_errors(apart) - _smoothed_errors(random))) > 3
        is_sure &= _standard_errors(weights * (apart <= 0) - weights * (random <= 0)) > 1.75
        # With a rare class, every error is small.
        return gap if is_sure and gap.size > least * min(1, 10 * self.baseline_error) else None


def _standard_errors(changes: Floats) -> float:
    return changes.mean() * np.sqrt(len(changes)) / (changes.std() + 1e-12)


def _smoothed_errors(margins: Floats) -> Floats:
    return expit(-3 * margins / (np.abs(margins).mean() + 1e-12))
