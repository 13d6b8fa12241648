"""Dual coordinate descent for a linear model of all classes at once. It minimises

    Σ_i weight_i · loss(scores_i, chances_i) + ridge / 2 · Σ_j ‖coefficients_j‖² / variance_j

The coefficients are a sum of rows, each times its dual variable. A step moves one row's dual towards its
residual over the ridge, and costs two passes over that row's entries. Five passes over the rows are enough.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from softmargin.arrays import Floats32, Ints
from softmargin.compiled import exp32, fast_kernel

LOSSES = ("squared", "squared_hinge", "logistic")
_SQUARED_HINGE, _LOGISTIC = 1, 2
_PASSES, _AVERAGED_PASSES = 5, 2
_FEWEST_PARTS = 3  # of a pass
_WORK_IN_A_PART = 1e9  # entries × classes: well under a second
_INTERCEPT_VARIANCE = 0.1


def solve(
    design: csr_array,
    variances: Floats32,
    chances: Floats32,
    ridges: Floats32,
    loss: str,
    random: np.random.Generator,
    has_time: Callable[[], bool],
) -> tuple[Floats32, Floats32]:
    """Coefficients (slots, classes) and intercepts. `ridges` is the ridge over each row's weight.

    Late steps jitter around the optimum, so their results are averaged. One pass is made even with no time.
    """
    rows, classes = chances.shape
    duals, current = np.zeros_like(chances), np.zeros((len(variances) + 1, classes), np.float32)
    total, summed = np.zeros_like(current), 0
    parts = _FEWEST_PARTS + int(design.nnz * (classes + 30) / _WORK_IN_A_PART)
    sparse = design.indptr.astype(np.int64), design.indices.astype(np.int32, copy=False), design.data
    for passes_left in reversed(range(_PASSES)):
        for order in np.array_split(random.permutation(rows), parts):
            _descend(*sparse, variances, chances, ridges, LOSSES.index(loss), order, duals, current)
            goes_on = has_time()
            if passes_left < _AVERAGED_PASSES:
                total += current
                summed += 1
        if not goes_on:
            break
    mean = total / np.float32(summed) if summed else current
    return mean[:-1], mean[-1]


@fast_kernel
def _descend(
    starts: Ints,
    indices: Ints,
    values: Floats32,
    variances: Floats32,
    chances: Floats32,
    ridges: Floats32,
    loss: int,
    order: Ints,
    duals: Floats32,
    coefficients: Floats32,  # the last row holds the intercepts
) -> None:
    classes, last = chances.shape[1], len(variances)
    scores, steps = np.empty(classes, np.float32), np.empty(classes, np.float32)
    for row in order:
        curvature = np.float32(_INTERCEPT_VARIANCE)
        for k in range(classes):
            scores[k] = coefficients[last, k]
        for entry in range(starts[row], starts[row + 1]):
            slot, value = np.uint32(indices[entry]), values[entry]
            curvature += value * value * variances[slot]
            for k in range(classes):
                scores[k] += value * coefficients[slot, k]

        if loss == _LOGISTIC:
            top, total = scores.max(), np.float32(0)
            for k in range(classes):
                scores[k] = exp32(scores[k] - top)
                total += scores[k]
            curvature *= np.float32(0.25)  # the most that a probability's slope can be
        for k in range(classes):
            target = 2 * chances[row, k] - 1
            residual = chances[row, k] - scores[k] / total if loss == _LOGISTIC else target - scores[k]
            steps[k] = (residual - ridges[row] * duals[row, k]) / (ridges[row] + curvature)
            if loss == _SQUARED_HINGE and (duals[row, k] + steps[k]) * target < 0:
                steps[k] = -duals[row, k]
            duals[row, k] += steps[k]
            coefficients[last, k] += _INTERCEPT_VARIANCE * steps[k]

        for entry in range(starts[row], starts[row + 1]):
            slot = np.uint32(indices[entry])
            value = values[entry] * variances[slot]
            for k in range(classes):
                coefficients[slot, k] += value * steps[k]
