"""What LP-Reg and QP-Reg share: new weights for AdaBoost's hypotheses, from a program of hinge losses.

A program has one hinge for each row, but only rows near their hinge's kink decide it. So on a large table a
rough solution picks those rows, the rest are merged into two, and the small program is solved exactly.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from softmargin.arrays import Floats
from softmargin.boosting.interior import HingeProgram, Solution, solve_interior

SOLVED_WHOLE = 2500  # rows
ROWS_A_VARIABLE = 6  # in the first working set
ROUGH_STEPS = {"maxfun": 80, "ftol": 0, "gtol": 0}  # for each width of the smoothed kink
TOLERANCE = 1e-8
DUST = 1e-6  # as a share of the largest weight


@dataclass(frozen=True)
class Reweighting:
    weights: Floats  # of the hypotheses, summing to 1
    influence: Floats  # of the rows, summing to 1: the dual solution
    objective: float
    rho: float  # the margin below which a row pays for slack


def without_dust(weights: Floats) -> Floats:
    """An interior point only comes close to the zeros of the solution."""
    return np.where(weights > DUST * weights.max(), weights, 0.0)


def solve_program(program: HingeProgram, guess: Floats) -> Solution:
    """`guess` only saves time: the closer it is, the quicker the program is solved."""
    variables, rows = program.matrix.shape
    size = max(ROWS_A_VARIABLE * variables, rows // 40)
    while rows > max(SOLVED_WHOLE, 2 * size):
        guess = _solve_roughly(program, guess, size)
        if solution := _solve_near(program, guess, size):
            return solution
        size *= 2
    return solve_interior(program, guess)


def _solve_near(program: HingeProgram, guess: Floats, size: int) -> Solution | None:
    """The exact solution from the rows nearest their kink at `guess`, or None if the guess misled."""
    shortfalls = program.shortfalls(guess)
    is_short = shortfalls > 0
    is_kept = np.zeros(len(shortfalls), bool)
    is_kept[np.argpartition(np.abs(shortfalls), size)[:size]] = True
    while is_kept.sum() <= 2 * size:
        solution = _solve_merged(program, guess, is_kept, is_short)
        # Merging hides the loss of rows that crossed their kink. With none hidden, the solution is exact.
        crossing = np.where(is_short, -1, 1) * program.shortfalls(solution.point)
        has_crossed = (crossing > 0) & ~is_kept
        if program.prices[has_crossed] @ crossing[has_crossed] <= TOLERANCE * abs(solution.objective):
            return solution
        is_kept |= has_crossed
    return None


def _solve_merged(
    program: HingeProgram, guess: Floats, is_kept: NDArray[np.bool_], is_short: NDArray[np.bool_]
) -> Solution:
    """Of the rows not kept, those short of the target act as their mean row, and so do the others."""
    groups = [group for group in (is_short & ~is_kept, ~is_short & ~is_kept) if group.any()]
    totals = [program.prices[group].sum() for group in groups]
    shares = [program.prices * group / total for group, total in zip(groups, totals, strict=True)]
    means = [np.einsum("ti,i->t", program.matrix, share) for share in shares]
    merged = replace(
        program,
        matrix=np.column_stack([*means, program.matrix[:, is_kept]]),
        prices=np.append(totals, program.prices[is_kept]),
    )
    solution = solve_interior(merged, guess)
    duals = np.zeros(len(is_kept))
    duals[is_kept] = solution.duals[len(groups) :]
    for share, dual in zip(shares, solution.duals, strict=False):
        duals += dual * share
    return replace(solution, duals=duals)


def _solve_roughly(program: HingeProgram, point: Floats, size: int) -> Floats:
    """Quasi-Newton steps with the kink smoothed over the nearest rows, first many and then fewer."""
    matrix, total = np.asarray(program.matrix, np.float32), program.prices.sum()

    def loss_and_gradient(x: Floats, width: float) -> tuple[float, Floats]:
        program.tick()
        shortfalls = program.target - x.astype(np.float32) @ matrix
        slopes = np.clip(shortfalls / (2 * width) + 0.5, 0, 1)
        duals, bend = program.prices * slopes, program.curvature @ x
        loss = x @ (bend / 2 + program.costs) + duals @ (shortfalls + width * (1 - slopes))
        return loss / total, (bend + program.costs - matrix @ duals.astype(np.float32)) / total

    for count in (min(4 * size, matrix.shape[1] - 1), size):
        distances = np.abs(program.target - point.astype(np.float32) @ matrix)
        width = max(float(np.partition(distances, count)[count]), 1e-4)
        point = minimize(
            loss_and_gradient,
            point,
            (width,),
            "L-BFGS-B",
            jac=True,
            bounds=Bounds(0, np.inf),
            options=ROUGH_STEPS,
        ).x
    return point
