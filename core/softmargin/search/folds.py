"""Stratified folds that keep the copies of a row together."""

from typing import NamedTuple

import numpy as np

from softmargin.arrays import Ints, Matrix
from softmargin.learners.sample import Sample
from softmargin.threads import row_blocks

# Rows that would be expected this often from independent columns are alike by coincidence, not by copying.
_COINCIDENCE = 0.05


class Fold(NamedTuple):
    """Rows in ascending order. A row is held out by at most one fold, and need not train the others."""

    training: Ints
    held_out: Ints


def make_folds(sample: Sample, count: int, seed: int) -> list[Fold]:
    numbers = assign_folds(sample, count, seed)
    return [
        Fold(np.flatnonzero(numbers != at), np.flatnonzero(numbers == at)) for at in range(numbers.max() + 1)
    ]


def default_folds(rows: int) -> int:
    return 5 if rows <= 1000 else 4 if rows <= 100_000 else 3


def assign_folds(sample: Sample, count: int, seed: int) -> Ints:
    """Each row's fold. There are fewer than `count` only if there are fewer distinct rows."""
    groups = _group_copies(sample.matrix)
    labels = np.empty(groups.max() + 1, np.int32)
    labels[groups] = sample.labels
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    dealt = shuffled[np.argsort(labels[shuffled], kind="stable")]
    folds = np.empty(len(labels), np.int32)
    folds[dealt] = np.arange(len(labels)) % count
    return folds[groups]


def _group_copies(matrix: Matrix) -> Ints:
    """A group number for each row. A copy on both sides of a fold would let memory pass for skill.

    In a table of a few coarse columns, new rows will repeat old ones too, so there the repeats stay apart.
    """
    bits = matrix.view(np.uint32)
    multipliers = np.random.default_rng(0).integers(1 << 64, size=(bits.shape[1],), dtype=np.uint64)
    hashes = np.concatenate([_hash(bits[rows], multipliers) for rows in row_blocks(len(bits), 4096)])
    _, firsts, groups, sizes = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
    repeated = np.flatnonzero(sizes > 1)
    if not len(repeated):
        return groups

    expected = np.full(len(repeated), float(len(bits)))
    for column in bits.T:
        values, counts = np.unique(column, return_counts=True)
        expected *= counts[np.searchsorted(values, column[firsts[repeated]])] / len(bits)
        if expected.max() < _COINCIDENCE:
            return groups
    apart = np.isin(groups, repeated[expected >= _COINCIDENCE])
    groups[apart] = len(sizes) + np.arange(apart.sum())
    return np.unique(groups, return_inverse=True)[1]


def _hash(bits: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    return (bits ^ (bits >> 16)).astype(np.uint64) @ multipliers
