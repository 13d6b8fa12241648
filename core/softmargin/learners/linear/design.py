"""A sample as one sparse matrix, with the statistics that say how far to trust each of its slots."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from softmargin.arrays import Floats, Floats32
from softmargin.learners.linear.basis import Basis
from softmargin.learners.linear.predictor import LinearModel
from softmargin.learners.sample import Sample

MOST_COEFFICIENTS = 2_500_000  # 5 MB in a model file
_PRIOR_MASS = 0.5  # pulls a rare slot's classes towards those of all rows
_STRENGTH_POWER = 0.7  # below 1, as n-grams repeat one another's evidence and so overstate a text's


class Design:
    """A source is a text feature or a dense column. Each owns a range of the matrix's columns, its slots."""

    def __init__(self, sample: Sample, most_coefficients: int = MOST_COEFFICIENTS) -> None:
        self._most_slots = most_coefficients // sample.classes
        self._basis = Basis.fit(sample.matrix, sample.levels)
        blocks = [block.to_scipy(block.width) for block in sample.rows.sparse]
        self._bounds = np.cumsum([0, *(block.shape[1] for block in blocks)], dtype=np.int64)
        if len(sample.levels):
            blocks.append(self._basis.expand(sample.matrix).to_scipy(int(self._basis.offsets[-1])))
        self.matrix: csr_array = hstack(blocks, format="csr") if len(blocks) > 1 else blocks[0]
        self._firsts = np.concatenate([self._bounds[:-1], self._bounds[-1] + self._basis.offsets[:-1]])
        self._widths = np.diff(self._firsts, append=self.matrix.shape[1])

        self.weights = (sample.sample_weight / sample.sample_weight.mean()).astype(np.float32)
        self.chances = sample.chances()
        self.masses: Floats32 = self.matrix.T @ (self.chances * self.weights[:, None])  # (slots, classes)
        self._totals = self.masses.sum(axis=1, dtype=np.float64)
        self._squares = self._weighted_squares(self.weights)

    def variances(self, focus: float) -> Floats32:
        """Prior variances of the coefficients, for rows of mean length 1.

        With a `focus` above 0, slots that tell classes apart by themselves get more room.
        """
        variances = self.trust * self._divergences**focus
        return (variances / (variances @ self._squares / len(self.weights) or 1)).astype(np.float32)

    @cached_property
    def trust(self) -> Floats:
        """For each slot, from 0 to 1: its source's strength, or 0 if the model has no room for the slot."""
        trust = np.repeat(self._strengths(), self._widths) * (self._totals > 0)
        trust[np.argsort(-trust * self._totals * self._divergences, kind="stable")[self._most_slots :]] = 0
        return trust

    def model(self, coefficients: Floats32, intercepts: Floats32) -> LinearModel:
        """From scores for each class. With two, half their difference is the one vote."""
        if len(intercepts) == 2:
            half = np.float32(0.5)
            coefficients, intercepts = half * np.diff(coefficients), half * np.diff(intercepts)
        slots = np.flatnonzero(self.trust).astype(np.int32)
        means = np.add.reduceat(coefficients * self._totals[:, None], self._firsts) / len(self.weights)
        stored = coefficients[slots].clip(-6e4, 6e4).astype(np.float16)
        return LinearModel(self._basis, self._bounds, slots, stored, intercepts, means.astype(np.float32))

    @cached_property
    def _divergences(self) -> Floats:
        """Kullback-Leibler, of each slot's classes from those of all slots."""
        overall = self.masses.sum(axis=0) + np.float32(1e-6)
        overall /= overall.sum()
        own = self.masses + np.float32(_PRIOR_MASS) * overall
        own /= own.sum(axis=1, keepdims=True)
        return (own * np.log(own / overall)).sum(axis=1, dtype=np.float64).clip(0) + 1e-4

    def _strengths(self) -> Floats:
        """For each source, the variance of its slots' effects, by the method of moments, over the largest.

        A source that says no more of the labels than chance would, such as random words, gets about 0.
        """
        if len(self._firsts) == 1:
            return np.ones(1)
        priors = np.average(self.chances, axis=0, weights=self.weights)
        observed = ((self.masses - np.outer(self._totals, priors)) ** 2).sum(axis=1)
        by_chance = self._weighted_squares(self.weights**2 * ((self.chances - priors) ** 2).sum(axis=1))
        excess = np.add.reduceat((observed - by_chance) / (self._squares + 1), self._firsts)
        strengths = excess.clip(1e-9) / (np.add.reduceat(self._squares, self._firsts) + 1)
        return (strengths / strengths.max()) ** _STRENGTH_POWER

    def _weighted_squares(self, weights: Floats32) -> Floats:
        squared = csr_array((self.matrix.data**2, self.matrix.indices, self.matrix.indptr), self.matrix.shape)
        return (squared.T @ weights.astype(np.float32)).astype(np.float64)
