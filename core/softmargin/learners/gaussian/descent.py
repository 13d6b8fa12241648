"""Polak–Ribière conjugate gradients on an RBF network's centres and widths."""

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.compiled import kernel
from softmargin.learners.gaussian.energy import Fit, Problem, differentiate, evaluate
from softmargin.learners.gaussian.scoring import squash

FIRST_REACH = 0.5  # the length of the first trial step, as a share of the mean σ
MOST_TRIALS = 6
GROWTH = 3.0  # a trial step is at most this many times longer than the last
CLOSE_ENOUGH = 0.3  # a search ends when the parabola would change its best step by less than this share


@kernel
def descend(problem: Problem, steps: int, is_sign: bool, shape: Floats32, fit: Fit, work: Floats) -> None:
    """Improves `shape` in place, and leaves its heights and squashed outputs in `fit`.

    `work` is four arrays of zeros, each like `shape`.
    """
    origin, gradient, previous, direction = work[0], work[1], work[2], work[3]
    energy = evaluate(problem, shape, fit)
    reach = 0.0
    for k in range(len(shape)):
        reach += FIRST_REACH * shape[k, -1] / len(shape)
    for _ in range(steps):
        differentiate(problem, shape, fit, gradient)
        slope, length = _conjugate(gradient, previous, direction)
        if not slope < 0:
            break
        step, energy = _search_line(problem, direction, energy, slope, reach / length, origin, shape, fit)
        if step == 0:
            break
        reach = step * length
    outputs = fit.outputs
    for block in range(len(outputs)):
        for i in range(outputs.shape[1]):
            outputs[block, i] = squash(outputs[block, i], is_sign)


@kernel
def _conjugate(gradient: Floats, previous: Floats, direction: Floats) -> tuple[float, float]:
    """Turns `direction`, and returns E's slope along it and its length."""
    count, size = gradient.shape
    change = before = now = along = 0.0
    for k in range(count):
        for j in range(size):
            change += gradient[k, j] * (gradient[k, j] - previous[k, j])
            before += previous[k, j] * previous[k, j]
            now += gradient[k, j] * gradient[k, j]
            along += gradient[k, j] * direction[k, j]
    beta = change / before if before > 0 and change > 0 else 0.0
    if beta * along >= now:  # after an inexact search the conjugate direction can point uphill
        beta = 0.0
    squares = 0.0
    for k in range(count):
        for j in range(size):
            previous[k, j] = gradient[k, j]
            direction[k, j] = beta * direction[k, j] - gradient[k, j]
            squares += direction[k, j] * direction[k, j]
    return beta * along - now, np.sqrt(squares)


@kernel
def _search_line(
    problem: Problem,
    direction: Floats,
    energy: float,
    slope: float,
    step: float,
    origin: Floats,
    shape: Floats32,
    fit: Fit,
) -> tuple[float, float]:
    """Moves `shape` and `fit` to the best step tried, and returns it with its E.

    Each trial goes to the bottom of the parabola through E and its slope at zero and E at the last trial.
    """
    for k in range(len(shape)):
        for j in range(shape.shape[1]):
            origin[k, j] = shape[k, j]
    best_step, best = 0.0, energy
    for _ in range(MOST_TRIALS):
        _move(origin, direction, step, problem.floor, shape)
        trial = evaluate(problem, shape, fit)
        if not trial < best and best_step > 0:
            break
        curvature = trial - energy - slope * step
        ratio = -slope * step / (2 * curvature) if curvature > 0 else GROWTH
        if trial < best:
            best_step, best = step, trial
            if abs(ratio - 1) < CLOSE_ENOUGH:
                return best_step, best
        elif not 1 / GROWTH**2 < ratio < 1:
            ratio = 1 / GROWTH**2
        step *= ratio if ratio < GROWTH else GROWTH
    _move(origin, direction, best_step, problem.floor, shape)
    return best_step, evaluate(problem, shape, fit)


@kernel
def _move(origin: Floats, direction: Floats, step: float, floor: float, shape: Floats32) -> None:
    for k in range(len(shape)):
        for j in range(shape.shape[1]):
            shape[k, j] = origin[k, j] + step * direction[k, j]
        sigma = abs(shape[k, -1])
        shape[k, -1] = sigma if sigma > floor else floor
