"""Finds the copies of a row. A copy on both sides of a fold would let memory pass for skill.

In a table of a few coarse columns, new rows will repeat old ones too. So rows that are the same by
coincidence are not copies.
"""

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Ints, Matrix
from softmargin.learners.sample import Sample
from softmargin.threads import row_blocks
from softmargin.validation.points import spread_out

Bits = NDArray[np.uint32]

_COINCIDENCE = 0.05  # a row that independent columns would give this often may repeat by chance
_FEWEST_ORIGINALS = 12  # a class of fewer distinct rows is a rule, and no sample of rows
_COLUMNS_SHUFFLED = 8


def exact_copies(sample: Sample) -> Ints:
    """A number for each row, from 0 with no gaps, that only its copies share."""
    texts = [block.project(1) for block in sample.rows.sparse]
    bits = (np.hstack([sample.matrix, *texts]) if texts else sample.matrix).view(np.uint32)
    _, firsts, groups, sizes = np.unique(
        _hash(bits), return_index=True, return_inverse=True, return_counts=True
    )
    if _mostly_disagree(sample.labels, firsts[groups]):
        return np.arange(len(sample))
    if any(map(_is_free_text, texts)):
        return groups
    repeated = np.flatnonzero(sizes > 1)
    if len(repeated):
        repeated = repeated[_are_common(bits, firsts[repeated])]
    if not len(repeated):
        return groups
    apart = np.isin(groups, repeated) & ~_are_oversampled(bits, groups, sample.labels)[sample.labels]
    groups[apart] = len(sizes) + np.arange(apart.sum())
    return np.unique(groups, return_inverse=True)[1]


def _mostly_disagree(labels: Ints, originals: Ints) -> bool:
    """A copy has its original's label. Repeats that agree far less than any two rows would are no copies."""
    repeats = np.flatnonzero(originals != np.arange(len(labels)))
    by_chance = ((np.bincount(labels) / len(labels)) ** 2).sum() * len(repeats)
    return by_chance > 10 and np.count_nonzero(labels[repeats] == labels[originals[repeats]]) < by_chance / 4


def _is_free_text(projected: Matrix) -> bool:
    """Free text does not repeat by chance, as untidy categories do."""
    return bool(np.sum(np.unique(projected, return_counts=True)[1] == 1) > len(projected) / 10)


def _are_common(bits: Bits, rows: Ints) -> NDArray[np.bool_]:
    expected = np.full(len(rows), float(len(bits)))
    for column in bits.T:
        values, counts = np.unique(column, return_counts=True)
        expected *= counts[np.searchsorted(values, column[rows])] / len(bits)
        if expected.max() < _COINCIDENCE:
            break
    return expected >= _COINCIDENCE


def _are_oversampled(bits: Bits, groups: Ints, labels: Ints) -> NDArray[np.bool_]:
    """Whether each class repeats its rows far more than it would with a column shuffled.

    Related columns make every class repeat more. Copying shows as one class that does so far more than
    another, or as a lack of rows that occur just once.
    """
    variety, lacks_singles = np.full(labels.max() + 1, np.nan), np.zeros(labels.max() + 1, bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        sizes = np.unique(groups[rows], return_counts=True)[1]
        if len(sizes) >= _FEWEST_ORIGINALS:
            columns = range(bits.shape[1])[spread_out(bits.shape[1], _COLUMNS_SHUFFLED)]
            by_chance = [_sizes_if_shuffled(bits[rows], column) for column in columns]
            variety[label] = len(sizes) / np.median([len(each) for each in by_chance])
            singles = np.median([np.mean(each == 1) for each in by_chance])
            are_multiples = 1 < np.gcd.reduce(sizes) < sizes.max()
            lacks_singles[label] = are_multiples or np.mean(sizes == 1) < singles - 0.35
    return lacks_singles | (variety < 0.75 * np.nanmax(variety, initial=0))


def _sizes_if_shuffled(bits: Bits, column: int) -> Ints:
    """How often each distinct row then occurs. It changes `bits`."""
    np.random.default_rng(column).shuffle(bits[:, column])
    return np.unique(_hash(bits), return_counts=True)[1]


def _hash(bits: Bits) -> NDArray[np.uint64]:
    multipliers = np.random.default_rng(0).integers(1 << 64, size=(bits.shape[1],), dtype=np.uint64)
    blocks = (bits[rows] for rows in row_blocks(len(bits), 4096))
    return np.concatenate([(block ^ (block >> 16)).astype(np.uint64) @ multipliers for block in blocks])
