"""Boosting on the logistic loss, in steps of one length.

    G = Σ_i s_i · ln(1 + exp(−r_i))

A row's weight is the slope of its term, s_i / (1 + exp(r_i)), which never passes s_i however wrong the vote
is. So this margin is soft with nothing to tune. As all steps are equal, the vote is the log-odds r divided by
the same number in every class and fold, and halving the steps for twice the rounds keeps that number.
"""

from typing import Any

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.boosting.boosters import Step
from softmargin.compiled import exp32, fast_kernel
from softmargin.threads import ONE_THREAD, Threads, row_blocks


class LogisticBooster:
    def __init__(
        self, signs: Floats32, sample_weight: Floats, threads: Threads = ONE_THREAD, *, learning_rate: float
    ) -> None:
        self.weights = sample_weight / sample_weight.sum()
        self._signs, self._sample_weight, self._threads = signs, sample_weight, threads
        self._step = step_length(learning_rate)
        self._margins, self._summed_weights = np.zeros((2, len(signs)), np.float32)
        self._blocks = row_blocks(len(signs))

    def add(self, outputs: Floats32) -> Step:
        arrays: Any = (
            outputs,
            self._signs,
            self._sample_weight,
            self._margins,
            self.weights,
            self._summed_weights,
        )
        step = np.float32(self._step)
        sums = self._threads.map(
            lambda rows: _advance(step, *(array[rows] for array in arrays)), self._blocks
        )
        error, total = map(sum, zip(*sums, strict=True))
        self.weights *= 1 / total
        return Step(self._step, error)

    def influence(self) -> Floats:
        return self._summed_weights / self._summed_weights.sum(dtype=np.float64)


def step_length(learning_rate: float) -> float:
    """A leaf is Σwy / Σw and the loss's curvature about half of Σw, so Newton's step is twice the leaf."""
    return 2.0 * learning_rate


@fast_kernel
def _advance(
    step: np.float32,
    outputs: Floats32,
    signs: Floats32,
    sample_weight: Floats,
    margins: Floats32,
    weights: Floats,
    summed_weights: Floats32,
) -> tuple[float, float]:
    """Takes the step, and gives the hypothesis's weighted error and the sum of the new weights."""
    error = total = 0.0
    for row in range(len(signs)):
        agreement = signs[row] * outputs[row]
        error += weights[row] * (0.5 * (agreement < 0) + 0.5 * (agreement <= 0))
        summed_weights[row] += np.float32(weights[row])
        margins[row] += step * agreement
        weights[row] = sample_weight[row] * (np.float32(1) / (np.float32(1) + exp32(margins[row])))
        total += weights[row]
    return error, total
