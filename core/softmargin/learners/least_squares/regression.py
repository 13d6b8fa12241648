"""Ridge regression on the kernel's values at some centres, for all vote columns at once."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from softmargin.arrays import Floats, Floats32
from softmargin.compiled import kernel
from softmargin.learners.least_squares.predictor import matern
from softmargin.threads import row_blocks

_JITTER = 0.002  # on the centres' kernel matrix, which single precision could make indefinite
_REFITS = 8


class Regression:
    """Finds heights h that minimise Σ weight · (target − mean − kernel · h)² + ridge · hᵀ · K · h."""

    def __init__(
        self, points: Floats32, centres: Floats32, targets: Floats32, means: Floats32, weights: Floats
    ) -> None:
        self.centres, self._means, self._weights = centres, means, weights[:, None].astype(np.float32)
        self._kernel = _similarity(points, centres)
        self._penalty = _similarity(centres, centres) + _JITTER * np.eye(len(centres))
        self._gram, self._moments = np.zeros(self._penalty.shape), np.zeros((len(centres), len(means)))
        for rows in row_blocks(len(points), 2048):
            roots = np.sqrt(weights[rows])[:, None]
            block = self._kernel[rows] * roots
            self._gram += block.T @ block
            self._moments += block.T @ ((targets[rows] - means) * roots)

    def solve(self, ridge: float) -> Floats:
        """(centres, vote columns)."""
        return self._solver(ridge)(self._moments)

    def solve_clipped(self, ridge: float) -> Floats:
        """As `solve`, but a fit beyond ±1 counts as ±1, so no centre is spent on flattening the sure rows.

        That is the modified Huber loss. Each refit adds the overshoot to the targets, and lowers it.
        """
        solve = self._solver(ridge)
        heights = solve(self._moments)
        for _ in range(_REFITS):
            fitted = self._kernel @ heights.astype(np.float32) + self._means
            overshoot = (fitted - fitted.clip(-1, 1)) * self._weights
            heights = solve(self._moments + self._kernel.T @ overshoot)
        return heights

    def _solver(self, ridge: float) -> Callable[[Floats], Floats]:
        factor = cho_factor(
            (self._gram + ridge * self._penalty).T, lower=True, overwrite_a=True, check_finite=False
        )
        return lambda moments: cho_solve(factor, moments, check_finite=False)


def _similarity(points: Floats32, centres: Floats32) -> Floats32:
    products = points @ np.ascontiguousarray(centres.T)
    _products_to_kernel(products, (points**2).sum(axis=1), (centres**2).sum(axis=1))
    return products


@kernel
def _products_to_kernel(products: Floats32, row_norms: Floats32, column_norms: Floats32) -> None:
    for row in range(len(row_norms)):
        for column in range(len(column_norms)):
            square = row_norms[row] + column_norms[column] - np.float32(2) * products[row, column]
            products[row, column] = matern(square if square > 0 else np.float32(0))
