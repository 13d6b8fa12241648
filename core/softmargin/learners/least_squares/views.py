"""Builds a metric step by step, and keeps the training points as they lie in it."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats32, Ints
from softmargin.learners.gaussian.anonymity import GROUP
from softmargin.learners.least_squares.predictor import Metric


class View(NamedTuple):
    metric: Metric
    points: Floats32

    @classmethod
    def bent(cls, points: Floats32, is_number: NDArray[np.bool_], at: float) -> Self:
        """Numbers bend `at` median deviations out, and get unit variance. Categories stay one apart."""
        medians = _middle(np.sort(points, axis=0), 0)
        offsets = np.sort(np.abs(points - medians), axis=0)
        ties = (offsets == 0).sum(axis=0)  # left out, or a mostly zero column would have no spread
        deviations = _middle(offsets, ties)
        sharpness = np.reciprocal(at * deviations + 1e-9, dtype=np.float32)
        bent = np.arcsinh((points - medians) * sharpness)
        spreads = np.where(is_number, bent.std(axis=0), np.ptp(bent, axis=0))
        factors = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
        return cls(
            Metric(medians, sharpness, factors, np.empty((0, len(factors)), np.float32)), bent * factors
        )

    def stretched(self, factors: Floats32) -> "View":
        """Each axis times its factor. Once the axes are mixed, they can only share one."""
        return View(self.metric._replace(factors=self.metric.factors * factors), self.points * factors)

    def sharpened(self, sharpness: float) -> "View":
        """Scaled so that the mean squared distance between points is `sharpness`."""
        spread = 2 * self.points.var(axis=0).sum()
        return self.stretched(np.sqrt(sharpness / spread if spread > 1e-20 else 0, dtype=np.float32))

    def mixed(self, vectors: Floats32, power: float, floor: float) -> "View":
        """Each principal direction of the vectors, scaled by a power of its relative strength."""
        strengths, directions = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
        shares = strengths.clip(0) / (strengths.mean() or 1)
        step = np.ascontiguousarray(directions * (shares + floor) ** power, np.float32)
        mixing = self.metric.mixing @ step if len(self.metric.mixing) else step
        return View(self.metric._replace(mixing=mixing), self.points @ step)


def _middle(ascending: Floats32, first: Ints | int) -> Floats32:
    """Each column's median from its row `first` on, as the mean of a few values so that it is no one cell."""
    rows, width = ascending.shape
    around = np.arange(GROUP)[:, None] - GROUP // 2 + (first + rows - 1) // 2
    values = ascending[around.clip(0, rows - 1), np.arange(width)]
    return values[0] + (values - values[0]).mean(axis=0)  # exact where they are equal
