"""LP-Reg: the weights a of largest soft margin ϱ, for agreement[t, i] = y_i h_t(x_i).

maximise ϱ − Σ_i s_i ξ_i / (ν Σs)    subject to  a·agreement ≥ ϱ − ξ,  ξ ≥ 0,  a ≥ 0,  Σa = 1
"""

from collections.abc import Callable, Sequence

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.boosting.interior import HingeProgram
from softmargin.boosting.reweighting import Reweighting, solve_program, without_dust

REWARD = 2.0
LIFT = 4.0
LARGEST_NU = 1 - 1e-6  # at 1 every ϱ above the margins is as good, and the solver would drift


def solve_lp(agreement: Floats32, sample_weight: Floats, nu: float) -> Reweighting:
    return lp_path(agreement, sample_weight, [nu])[0]


def lp_path(
    agreement: Floats32, sample_weight: Floats, nus: Sequence[float], tick: Callable[[], None] = lambda: None
) -> list[Reweighting]:
    """One solution for each ν. Each starts from the last, so give them in order.

    The program's variables are a and ϱ + LIFT, which is positive. The objective is proportional to Σa, so in
    place of the constraint Σa = 1 it gains REWARD·Σa − ½(Σa)². That keeps Σa within [1, 3], and changes
    nothing but the scale of the solution.
    """
    count, rows = agreement.shape
    shares = sample_weight / sample_weight.sum()
    matrix = np.vstack([agreement, np.full(rows, -1, np.float32)])
    curvature = np.pad(np.ones((count, count)), (0, 1))
    costs = np.append(np.full(count, -REWARD), -1.0)
    weights = np.full(count, 1 / count)
    margins = agreement.mean(axis=0, dtype=np.float64)
    path = []
    for nu in nus:
        # The duals sum to 1, so any price above 1 forbids slack as well as a larger one does.
        prices = np.minimum(shares / min(nu, LARGEST_NU), 2.0)
        rho = _quantile(margins, shares, nu)
        guess = np.append(REWARD * weights, REWARD * rho + LIFT)
        solution = solve_program(HingeProgram(curvature, costs, matrix, -LIFT, prices, tick), guess)
        weights = without_dust(solution.point[:count])
        weights /= weights.sum()
        margins = np.einsum("t,ti->i", weights, agreement)
        rho = _quantile(margins, shares, nu)
        objective = rho - shares @ np.maximum(rho - margins, 0) / nu
        path.append(Reweighting(weights, solution.duals / solution.duals.sum(), float(objective), rho))
    return path


def _quantile(margins: Floats, shares: Floats, nu: float) -> float:
    """The best ϱ for these margins: at most a share ν lies below it, and at least ν at or below it."""
    return float(np.quantile(margins, nu, weights=shares, method="inverted_cdf"))
