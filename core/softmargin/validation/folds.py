"""Folds that keep groups of rows together, and folds that go forward in time."""

from itertools import pairwise

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.search.folds import Fold

_EARLIEST = 0.4  # the share of the rows that only train: a model of fewer says little about one of all


def grouped_folds(groups: Ints, labels: Ints, count: int, seed: int) -> list[Fold]:
    return folds_of(deal(groups, labels, count, seed))


def deal(groups: Ints, labels: Ints, count: int, seed: int) -> Ints:
    """Each row's fold, with classes and sizes spread evenly. Fewer groups than `count` give fewer folds."""
    sizes = np.bincount(groups)
    label_of = np.full(len(sizes), -1, np.int32)  # a number that no row has is dealt apart from the rest
    label_of[groups] = labels
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    dealt = shuffled[np.lexsort((-sizes[shuffled], label_of[shuffled]))]
    numbers = np.empty(len(sizes), np.int32)
    numbers[dealt] = np.arange(len(sizes)) % count
    return numbers[groups]


def folds_of(numbers: Ints) -> list[Fold]:
    return [Fold(np.flatnonzero(numbers != at), np.flatnonzero(numbers == at)) for at in np.unique(numbers)]


def forward_folds(times: Floats, count: int, earliest: float = _EARLIEST) -> list[Fold]:
    """Each fold scores a period by all that came before it. Rows of one time stay together.

    One more fold scores the earliest rows by the later ones, so that they too can be suspects.
    """
    ordered = np.sort(times)
    starts = ordered[(np.linspace(earliest, 1, count, endpoint=False) * len(times)).astype(int)]
    second_time = ordered[np.searchsorted(ordered, ordered[0], side="right")]
    starts = np.unique(np.maximum(starts, second_time))
    folds = [
        Fold(np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < end)))
        for start, end in pairwise([*starts, np.inf])
    ]
    if len(folds) == 1:  # each fold is scored by a blend fitted to the others, so there must be two
        folds = [folds[0]._replace(held_out=folds[0].held_out[half::2]) for half in (0, 1)]
    return [*folds, Fold(np.flatnonzero(times >= starts[0]), folds[0].training, validates=False)]
