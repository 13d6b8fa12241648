"""A few numbers that describe a text: how many common n-grams it has, and where it lies among the topics.

Rare n-grams are left out. A training row's own are in the vocabulary because of it, and a new row's are not.
"""

import numpy as np
from scipy.sparse import csr_array

from softmargin.arrays import Floats32, Matrix
from softmargin.encoded import SparseBlock

COMMON_NGRAMS = 512
TOPICS = 4
TEXT_SIGNALS = 1 + TOPICS
_FEWEST_TEXTS = 10


def find_topics(block: SparseBlock) -> Floats32:
    """(COMMON_NGRAMS, TEXT_SIGNALS): 1 for an n-gram that is counted, and then the principal directions."""
    present = _presence(block).toarray()
    is_counted = present.sum(axis=0) >= _FEWEST_TEXTS
    profiles = present * is_counted
    profiles /= np.sqrt(profiles.sum(axis=1, keepdims=True).clip(1))
    profiles -= profiles.mean(axis=0)
    directions = np.linalg.eigh((profiles.T @ profiles).astype(np.float64))[1][:, -TOPICS:]
    return np.column_stack([is_counted, directions * is_counted[:, None]]).astype(np.float32)


def describe_texts(block: SparseBlock, topics: Floats32) -> Matrix:
    """(rows, TEXT_SIGNALS). A text with no common n-gram, as an empty one, is missing."""
    signals = _presence(block) @ topics
    signals[signals[:, 0] == 0] = np.nan
    signals[:, 1:] /= np.sqrt(signals[:, :1])
    return signals


def _presence(block: SparseBlock) -> csr_array:
    common = np.flatnonzero(block.indices < COMMON_NGRAMS)  # a vocabulary has the commonest first
    entries = np.ones(len(common), np.float32), block.indices[common], np.searchsorted(common, block.starts)
    return csr_array(entries, (len(block), COMMON_NGRAMS))
