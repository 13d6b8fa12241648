"""Multinomial logistic regression with an offset, and a normal prior at zero on each coefficient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax

from softmargin.arrays import Floats, Ints


@dataclass(frozen=True)
class Term:
    """Adds `coefficients[index] * values` to the logits. Both broadcast to (rows, classes)."""

    values: NDArray[Any] | float
    deviation: float  # of the prior
    index: Ints | int = 0
    size: int = 1  # how many coefficients there are
    lowest: float = -np.inf


def fit_terms(offset: Floats, terms: Sequence[Term], labels: Ints) -> list[Floats]:
    """The most probable coefficients of each term."""
    sizes = [term.size for term in terms]
    deviations = np.repeat([term.deviation for term in terms], sizes)
    design = sparse.hstack([_columns(term, offset.shape) for term in terms], "csr")
    # In units of their rough standard errors, the coefficients take L-BFGS far fewer steps.
    units = 1 / np.sqrt(design.power(2).sum(axis=0) / (4 * offset.shape[1]) + deviations**-2.0)
    own = np.arange(len(labels)), labels

    def loss(point: Floats) -> tuple[float, Floats]:
        coefficients = point * units
        logs = log_softmax(offset + (design @ coefficients).reshape(offset.shape), axis=1)
        slopes, pulls = np.exp(logs), coefficients / deviations**2
        slopes[own] -= 1
        return pulls @ coefficients / 2 - logs[own].sum(), (slopes.ravel() @ design + pulls) * units

    bounds = Bounds(np.repeat([term.lowest for term in terms], sizes) / units)
    options = {"maxiter": 100, "ftol": 1e-6}
    found = minimize(loss, np.zeros(len(units)), method="L-BFGS-B", jac=True, bounds=bounds, options=options)
    return np.split(found.x * units, np.cumsum(sizes)[:-1])


def apply_terms(offset: Floats, terms: Sequence[Term], coefficients: Sequence[Floats]) -> Floats:
    """The probability of each class."""
    logits = offset.copy()
    for term, fitted in zip(terms, coefficients, strict=True):
        logits += fitted[term.index] * term.values
    return np.exp(log_softmax(logits, axis=1))


def _columns(term: Term, shape: tuple[int, ...]) -> sparse.csr_array:
    values, index = (np.broadcast_to(part, shape).ravel() for part in (term.values, term.index))
    cells = len(values)
    columns = sparse.csr_array((values.astype(float), index.copy(), np.arange(cells + 1)), (cells, term.size))
    columns.eliminate_zeros()
    return columns
