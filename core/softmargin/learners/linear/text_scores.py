"""Text for learners that see only dense columns: each text becomes a linear model's score for each class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.encoded import Encoded
from softmargin.learners.base import Hypotheses, arrays_under
from softmargin.learners.kind import FitContext
from softmargin.learners.linear.design import MOST_COEFFICIENTS
from softmargin.learners.linear.learner import LinearLearner
from softmargin.learners.linear.predictor import LinearModel
from softmargin.learners.sample import Sample

_FOLDS = 3
_RIDGE = 0.2
_NO_LEVELS = np.zeros(0, np.int32)


@dataclass(frozen=True)
class OverText:
    """Hypotheses on the dense columns, followed by the scores of each text feature in turn."""

    kind: ClassVar[str] = "over_text"

    scorers: Sequence[LinearModel]
    inner: Hypotheses

    def __len__(self) -> int:
        return len(self.inner)

    def widen(self, rows: Encoded) -> Encoded:
        scores = [scorer.scores(_only_text(rows, text)) for text, scorer in enumerate(self.scorers)]
        return Encoded(np.concatenate([rows.dense, *scores], axis=1))

    def outputs(self, rows: Encoded) -> Floats32:
        return self.inner.outputs(self.widen(rows))

    def add_votes(self, rows: Encoded, weights: Floats, columns: Ints, votes: Floats) -> None:
        self.inner.add_votes(self.widen(rows), weights, columns, votes)

    def cost(self, weights: Floats) -> float:
        return self.inner.cost(weights) + sum(scorer.cost(weights) for scorer in self.scorers)

    def arrays(self) -> dict[str, NDArray[Any]]:
        parts = {f"text{text}": scorer.arrays() for text, scorer in enumerate(self.scorers)}
        parts[self.inner.kind] = self.inner.arrays()
        return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, NDArray[Any]],
        levels: Ints,
        read_inner: Callable[[Mapping[str, NDArray[Any]], Ints], Hypotheses],
    ) -> Self:
        parts = takewhile(bool, (arrays_under(f"text{text}", arrays) for text in count()))
        scorers = [LinearModel.from_arrays(part, _NO_LEVELS) for part in parts]
        return cls(scorers, read_inner(arrays, _with_scores(levels, scorers)))


def score_texts(context: FitContext) -> tuple[list[LinearModel], Sample]:
    """A scorer for each text feature, and the sample with scores in place of its texts.

    A row's scores come from a fit to other rows. Its own label would make them look surer than new rows'.
    """
    sample, texts = context.sample, len(context.sample.rows.sparse)
    groups = np.arange(len(sample)) if sample.groups is None else sample.groups
    numbers = np.unique(groups, return_inverse=True)[1]
    folds = np.random.default_rng(context.seed).permutation(numbers.max() + 1)[numbers] % _FOLDS
    each_fit = replace(context, seconds=context.seconds and context.seconds / (2 * texts * (_FOLDS + 1)))
    scorers, scores = zip(*(_cross_fit(each_fit, text, folds) for text in range(texts)), strict=True)
    rows = Encoded(np.concatenate([sample.matrix, *scores], axis=1))
    return list(scorers), replace(sample, rows=rows, levels=_with_scores(sample.levels, scorers))


def _cross_fit(context: FitContext, text: int, folds: Ints) -> tuple[LinearModel, Floats32]:
    """Rows of one text are fitted as one, with their weights summed: an untidy category has few texts."""
    sample, block = context.sample, context.sample.rows.sparse[text]
    fingerprints = block.project(2).view(np.uint64).ravel()
    _, firsts, places = np.unique(fingerprints, return_index=True, return_inverse=True)
    masses = sample.chances() * (sample.sample_weight / sample.sample_weight.mean())[:, None]

    def fit(rows: Ints) -> LinearModel:
        present, at = np.unique(places[rows], return_inverse=True)
        sums = np.column_stack([np.bincount(at, of_class) for of_class in masses[rows].T])
        weights = sums.sum(axis=1)
        chances = (sums / weights[:, None]).astype(np.float32)
        texts = _only_text(sample.rows, text)[firsts[present]]
        merged = Sample(texts, _NO_LEVELS, chances.argmax(axis=1), weights, sample.classes, chances)
        learner = LinearLearner(replace(context, sample=merged), MOST_COEFFICIENTS // len(sample.rows.sparse))
        return learner.fit(loss="logistic", ridge=_RIDGE / weights.mean(), focus=0.5)

    scores = np.zeros((len(sample), len(sample.columns)), np.float32)
    for fold in range(_FOLDS):
        held_out, training = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(held_out) and len(training):
            present, at = np.unique(places[held_out], return_inverse=True)
            scores[held_out] = fit(training).scores(_only_text(sample.rows, text)[firsts[present]])[at]
    return fit(np.arange(len(sample))), scores


def _only_text(rows: Encoded, text: int) -> Encoded:
    return Encoded(np.empty((len(rows), 0), np.float32), rows.sparse[text : text + 1])


def _with_scores(levels: Ints, scorers: Sequence[LinearModel]) -> Ints:
    return np.pad(levels, (0, sum(map(len, scorers))))
