"""The contributions of linear members: each feature's term less its mean, which is its Shapley value.

Where a score is clipped to a vote of ±1, its contributions shrink alike, so that they still add up.
"""

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.encoded import Encoded, SparseBlock
from softmargin.learners.base import require
from softmargin.learners.explaining import Attribution, Explainer
from softmargin.learners.linear.predictor import LinearModel

MICROSECONDS_FOR_A_TEXT = 10


class LinearExplainer(Explainer[LinearModel]):
    def __post_init__(self) -> None:
        is_whole = np.array_equal(self.columns, np.arange(self.vote_columns))
        reads_all = len(self.hypotheses.bounds) == len(self.sources.sparse) + 1
        require(is_whole and reads_all, "a linear member lacks a class or a text")

    def add(self, rows: Encoded, wanted: Ints, attribution: Attribution) -> None:
        model, sources = self.hypotheses, self.sources
        means, terms = model.means.astype(np.float64), np.zeros_like(attribution.contributions)
        np.subtract.at(terms.T, np.concatenate([sources.sparse, sources.dense]), means[:, wanted])
        products = [products_of(model, text, block, wanted) for text, block in enumerate(rows.sparse)]
        for feature, block, found in zip(sources.sparse, rows.sparse, products, strict=True):
            terms[:, feature] += np.bincount(rows_of(block), found, len(rows))
        block = model.basis.expand(rows.dense)
        features = sources.dense[np.searchsorted(model.basis.offsets, block.indices, "right") - 1]
        np.add.at(terms, (rows_of(block), features), products_of(model, len(rows.sparse), block, wanted))

        mean, change = (model.intercepts + means.sum(axis=0))[wanted], terms.sum(axis=1)
        clipped_change = (mean + change).clip(-1, 1) - mean.clip(-1, 1)
        scales = self.weights[wanted] * np.divide(
            clipped_change, change, np.ones(len(rows)), where=change != 0
        )
        attribution.baselines[:] += self.weights[wanted] * mean.clip(-1, 1)
        attribution.contributions[:] += scales[:, None] * terms
        for block, found, total in zip(rows.sparse, products, attribution.ngrams, strict=True):
            total += scales[rows_of(block)] * found

    def cost(self) -> float:
        return MICROSECONDS_FOR_A_TEXT * len(self.sources.sparse) + 0.2 * len(self.sources.dense)


def products_of(model: LinearModel, number: int, block: SparseBlock, wanted: Ints) -> Floats:
    """Each entry of the model's block of this number, times its coefficient in its row's wanted score."""
    slots = model.bounds[number] + block.indices
    places = np.searchsorted(model.slots, slots.astype(np.int32))
    is_known = places < len(model.slots)
    is_known[is_known] = model.slots[places[is_known]] == slots[is_known]
    if number + 1 < len(model.bounds):
        is_known &= slots < model.bounds[number + 1]
    products = np.zeros(len(slots))
    products[is_known] = model.coefficients[places[is_known], wanted[rows_of(block)[is_known]]]
    return products * block.values


def rows_of(block: SparseBlock) -> Ints:
    return np.repeat(np.arange(len(block)), np.diff(block.starts))
