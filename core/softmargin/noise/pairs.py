"""Finds the pairs of classes that may be confused, so that only those need a parameter."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array
from scipy.special import kl_div

from softmargin.arrays import Floats, Ints
from softmargin.noise.likelihood import Labels

_SUREST_SHARE = 0.6  # of a class's rows, which are taken to be truly of it


class Pairs(NamedTuple):
    true: Ints
    taken_for: Ints
    odds: Floats  # of being taken so, at a first guess

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def take(self, which: NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.true[which], self.taken_for[which], self.odds[which])

    def contrasts(self, classes: int) -> csr_array:
        """(pairs, classes), whichever way each is taken: 1 for one of its classes, and −1 for the other."""
        first, second = np.unique(np.sort([self.true, self.taken_for], axis=0), axis=1)
        identity = eye_array(classes, format="csr")
        return identity[first] - identity[second]

    def reverses(self) -> NDArray[np.bool_]:
        """Of two classes that are each taken for the other, marks the rarer direction."""
        odds = np.zeros((max(self.true.max(), self.taken_for.max()) + 1,) * 2)
        odds[self.true, self.taken_for] = self.odds
        return odds[self.taken_for, self.true] > self.odds


def suspected_pairs(logits: Floats, labels: Labels, slip: float) -> list[Pairs]:
    """Rival sets of pairs, from the labels that each class's surest rows were given."""
    counts, classes = _labels_of_surest_rows(logits, labels), labels.classes
    if classes == 2:  # both ways at once is what slips already are
        masks = [np.eye(2, k=1, dtype=bool), np.eye(2, k=-1, dtype=bool)]
    else:
        expected = counts.sum(axis=1, keepdims=True) * slip / (classes - 1)
        is_surprising = kl_div(counts, expected) > 1 + np.log(classes - 1)
        masks = [is_surprising & (counts > expected) & ~np.eye(classes, dtype=bool)]
    odds = np.clip(counts / (np.diag(counts)[:, None] + 1), 0.02, 0.8)
    return [Pairs(np.nonzero(mask)[0], np.nonzero(mask)[1], odds[mask]) for mask in masks if mask.any()]


def _labels_of_surest_rows(logits: Floats, labels: Labels) -> Floats:
    """(class, label)."""
    second, first = np.partition(logits, -2, axis=1)[:, -2:].T
    counts = np.zeros((labels.classes, labels.classes))
    for k, size in enumerate(np.bincount(labels.given, minlength=labels.classes)):
        lead = logits[:, k] - np.where(logits[:, k] == first, second, first)
        surest = np.argpartition(-lead, int(_SUREST_SHARE * size))[: int(np.ceil(_SUREST_SHARE * size))]
        # Rows come sorted by label, so those of equal votes must come all or none.
        is_sure = lead >= lead[surest].min(initial=np.inf)
        counts[k] = np.bincount(labels.given[is_sure], labels.weights[is_sure], labels.classes)
    return counts
