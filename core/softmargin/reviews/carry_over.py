"""The chance of each row's true class, once some rows have been reviewed.

A logistic regression on the reviewed rows starts from the noise model's posterior, and learns how far to
trust it, the model, the given label and each labeller. It also weighs kernel ridge regressions on the
reviewed rows, which carry a finding over to the rows like it. A reviewed row is judged by the others alone,
so those regressions get weight only as far as they foretell reviews that they have not seen.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints, Mask
from softmargin.reviews.clusters import spread_clusters
from softmargin.reviews.regression import Term, apply_terms, fit_terms
from softmargin.reviews.ridge import fit_ridge
from softmargin.reviews.similarity import Similarity
from softmargin.threads import row_blocks

MOST_CENTRES = 1500  # reviewed rows that carry over
MOST_FITTED = 5000  # reviewed rows that the logistic regression learns from
_BLOCK_CELLS, _CACHED_CELLS, _MOST_CELLS = 1 << 22, 1 << 25, 1 << 28  # of a kernel, rows × centres

_OTHER_LABEL = 0.75  # how much of a correction reaches a row that was given another label
_POSTERIOR_FLOOR, _PROBABILITY_FLOOR = 0.001, 0.01  # so that reviews can overrule a certainty

# Standard deviations of the priors, in logits.
_SLOPE, _OWN_LABEL, _CONFUSION, _LABELLER, _CARRIED = 0.45, 1.3, 0.7, 0.5, 5.0
_OFFERED, _PICKED, _ONE_SIDED = 0.5, 3.0, 30.0  # for the intercepts of rows that were not drawn at random

_FAIR_SHARE = 0.25
_CHOSEN_FOR_A_SPOT_CHECK = 3  # more than the queue offers


@dataclass(frozen=True)
class Evidence:
    """What was known of each training row before any review."""

    labels: Ints  # as they were given
    probabilities: Floats32  # of each true class, from the features alone
    posterior: Floats32  # the same, from the label too
    labellers: Ints | None


class Verdicts(NamedTuple):
    """The reviewed rows whose true class is known, in random order."""

    positions: Ints  # among the training rows
    labels: Ints
    is_spot_check: Mask

    def where(self, kept: Mask) -> Self:
        return type(self)(self.positions[kept], self.labels[kept], self.is_spot_check[kept])


class CarryOver:
    def __init__(self, evidence: Evidence, verdicts: Verdicts, similarity: Similarity) -> None:
        self._evidence, self._verdicts = evidence, verdicts
        self._similarity, self._classes = similarity, evidence.posterior.shape[1]
        covered = similarity.positions
        self._centres = verdicts.positions[: min(MOST_CENTRES, _MOST_CELLS // len(covered))]
        self._blocks = [covered[rows] for rows in row_blocks(len(covered), _BLOCK_CELLS // MOST_CENTRES)]
        if len(covered) * len(self._centres) <= _CACHED_CELLS:  # each fold of a retraining asks again
            self._kernels = cache(self._kernels)  # type: ignore[method-assign]

    def posterior(self, usable: Mask | None = None) -> Floats32:
        """(rows, classes). Only reviews of `usable` rows count, and a row's own review does not."""
        verdicts = self._verdicts
        if usable is not None:
            verdicts = verdicts.where(usable[verdicts.positions])
        if not len(verdicts.positions):
            return self._evidence.posterior

        plain, fitted = self._fit(verdicts, [])
        carried = self._carry(verdicts, fitted)
        coefficients, _ = self._fit(verdicts, carried)
        posterior = np.empty_like(self._evidence.posterior)
        is_covered = np.zeros(len(posterior), bool)
        is_covered[self._similarity.positions] = True
        posterior[is_covered] = self._apply(self._similarity.positions, carried, coefficients)
        posterior[~is_covered] = self._apply(np.flatnonzero(~is_covered), [], plain)
        if weight := self._picked(verdicts) * self._one_sided(verdicts):
            given = self._evidence.labels
            spread_clusters(posterior, given, verdicts.positions, verdicts.labels, self._similarity, weight)
        return posterior

    def calibrated(self) -> Floats32:
        """The posterior with no finding carried over, which treats all rows alike, covered or not."""
        return self._apply(np.arange(len(self._evidence.labels)), [], self._fit(self._verdicts, [])[0])

    def _apply(self, rows: Ints, carried: list[Floats32], coefficients: list[Floats]) -> Floats32:
        blocks = row_blocks(len(rows), _BLOCK_CELLS // self._classes)
        parts = [apply_terms(*self._terms(rows[block], carried), coefficients) for block in blocks]
        return np.concatenate(parts, dtype=np.float32)

    def _fit(self, verdicts: Verdicts, carried: list[Floats32]) -> tuple[list[Floats], Floats]:
        """The coefficients that hold for any row, and the probabilities fitted to the reviewed ones.

        People may report only the mistakes that they find, or only one class. As in a case-control study
        that shifts nothing but intercepts, so the rows that were not drawn at random get their own.
        """
        offset, terms = self._terms(verdicts.positions, carried)
        chosen = ~verdicts.is_spot_check[:, None]
        deviation = _OFFERED + self._picked(verdicts) * (_PICKED + _ONE_SIDED * self._one_sided(verdicts))
        selection = [
            Term(chosen * self._own_label(verdicts.positions), deviation),
            Term(chosen, deviation / 3, np.arange(self._classes), self._classes),
        ]
        coefficients = fit_terms(offset, terms + selection, verdicts.labels)
        return coefficients[: len(terms)], apply_terms(offset, terms + selection, coefficients)

    def _picked(self, verdicts: Verdicts) -> float:
        """From 0, if the reviews have as many spot checks as the queue offers, to 1 if they have none."""
        spot_checks = int(verdicts.is_spot_check.sum())
        return max(1 - _CHOSEN_FOR_A_SPOT_CHECK * spot_checks / max(len(verdicts.labels) - spot_checks, 1), 0)

    def _one_sided(self, verdicts: Verdicts) -> float:
        """From 0, if there are both corrections and confirmations, to 1 if there is only one kind."""
        corrected = float(np.mean(verdicts.labels != self._evidence.labels[verdicts.positions]))
        return max(1 - min(corrected, 1 - corrected) / _FAIR_SHARE, 0)

    def _terms(self, rows: Ints, carried: list[Floats32]) -> tuple[Floats, list[Term]]:
        evidence, count, classes = self._evidence, self._classes, np.arange(self._classes)
        offset = np.log(evidence.posterior[rows] + _POSTERIOR_FLOOR, dtype=np.float64)
        own = self._own_label(rows)
        terms = [
            Term(offset, _SLOPE),
            Term(np.log(evidence.probabilities[rows] + _PROBABILITY_FLOOR), _SLOPE),
            Term(own, _OWN_LABEL),
            Term(1.0, _CONFUSION, classes, count),
            Term(1.0, _CONFUSION, count * evidence.labels[rows, None] + classes, count**2),
            *(Term(values[rows], _CARRIED, lowest=0) for values in carried),
        ]
        if (labellers := evidence.labellers) is not None:
            terms.append(Term(own, _LABELLER, labellers[rows, None], labellers.max() + 1))
        return offset, terms

    def _own_label(self, rows: Ints) -> Mask:
        return self._evidence.labels[rows, None] == np.arange(self._classes)

    def _carry(self, verdicts: Verdicts, fitted: Floats) -> list[Floats32]:
        """For each kernel, two regressions: of the true class, and of what `fitted` leaves unexplained."""
        used = np.isin(self._centres, verdicts.positions)
        centres, labels = self._centres[used], self._evidence.labels
        if not len(centres):
            return []
        truth = np.eye(self._classes)[verdicts.labels[: len(centres)]]
        targets = truth - truth.mean(axis=0), truth - fitted[: len(centres)]

        def variants(kernels: list[Floats32], rows: Ints, others: Ints) -> list[Floats32]:
            reach = np.where(labels[rows, None] == labels[others], np.float32(1), np.float32(_OTHER_LABEL))
            return [variant for kernel in kernels for variant in (kernel, kernel * reach)]

        among = variants(self._similarity.between(centres, centres), centres, centres)
        ridges = [fit_ridge(kernel, targets[number % 2]) for number, kernel in enumerate(among)]
        carried = [np.zeros((len(labels), self._classes), np.float32) for _ in ridges]
        for block, rows in enumerate(self._blocks):
            kernels = variants([kernel[:, used] for kernel in self._kernels(block)], rows, centres)
            for values, kernel, ridge in zip(carried, kernels, ridges, strict=True):
                values[rows] = kernel @ ridge.heights
        for values, ridge in zip(carried, ridges, strict=True):
            values[centres] = ridge.left_out
        return carried

    def _kernels(self, block: int) -> list[Floats32]:
        return self._similarity.between(self._blocks[block], self._centres)
