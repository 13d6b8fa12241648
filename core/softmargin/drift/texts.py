"""A few numbers that describe a text: how many common n-grams it has, and where it lies among the topics.

Rare n-grams are left out. A training row's own are in the vocabulary because of it, and a new row's are not.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from softmargin.arrays import Floats32, Ints, Matrix
from softmargin.encoded import SparseBlock
from softmargin.learners.base import require, take_array

_TOPICS = 4
TEXT_SIGNALS = 1 + _TOPICS
_MOST_NGRAMS = 512
_FEWEST_TEXTS = 10


@dataclass(frozen=True)
class Topics:
    ngrams: Ints  # the common ones, by their places in the vocabulary
    directions: Floats32  # (ngrams, TEXT_SIGNALS): ones, and then the principal components

    @classmethod
    def fit(cls, block: SparseBlock) -> Self:
        texts = np.bincount(block.indices)
        ngrams = np.argsort(-texts, kind="stable")[: min(_MOST_NGRAMS, (texts >= _FEWEST_TEXTS).sum())]
        counting = cls(ngrams.astype(np.int32), np.ones((len(ngrams), TEXT_SIGNALS), np.float32))
        if len(ngrams) < _TOPICS:
            return counting
        profiles = counting._presence(block).toarray()
        profiles /= np.sqrt(profiles.sum(axis=1, keepdims=True).clip(1))
        profiles -= profiles.mean(axis=0)
        components = np.linalg.eigh(profiles.T @ profiles)[1][:, -_TOPICS:]
        return replace(counting, directions=np.column_stack([counting.directions[:, 0], components]))

    def describe(self, block: SparseBlock) -> Matrix:
        """(rows, TEXT_SIGNALS). A text with no common n-gram, as an empty one, is missing."""
        signals = self._presence(block) @ self.directions
        signals[signals[:, 0] <= 0] = np.nan
        signals[:, 1:] /= np.sqrt(signals[:, :1])
        return signals

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"ngrams": self.ngrams, "directions": self.directions}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], vocabulary: int) -> Self:
        ngrams = take_array(arrays, "ngrams", np.int32, None)
        require(((ngrams >= 0) & (ngrams < vocabulary)).all(), "a text's topics have an unknown n-gram")
        return cls(ngrams, take_array(arrays, "directions", np.float32, len(ngrams), TEXT_SIGNALS))

    @cached_property
    def _places(self) -> Ints:
        """Of each n-gram among the common ones, or -1. The last stands for all that follow."""
        places = np.full(self.ngrams.max(initial=0) + 2, -1, np.int32)
        places[self.ngrams] = np.arange(len(self.ngrams))
        return places

    def _presence(self, block: SparseBlock) -> csr_array:
        places = self._places.take(block.indices, mode="clip")
        common = np.flatnonzero(places >= 0)
        entries = np.ones(len(common), np.float32), places[common], np.searchsorted(common, block.starts)
        return csr_array(entries, (len(block), len(self.ngrams)))
