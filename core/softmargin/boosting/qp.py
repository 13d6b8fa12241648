"""QP-Reg: weights b / Σb that trade a small norm against slack, for agreement[t, i] = y_i h_t(x_i).

minimise ‖b‖² + c Σ_i s_i ξ_i / Σs    subject to  b·agreement ≥ 1 − ξ,  b ≥ 0,  ξ ≥ 0
"""

from collections.abc import Callable, Sequence

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.boosting.interior import HingeProgram
from softmargin.boosting.reweighting import Reweighting, solve_program, without_dust


def solve_qp(agreement: Floats32, sample_weight: Floats, c: float) -> Reweighting:
    return qp_path(agreement, sample_weight, [c])[0]


def qp_path(
    agreement: Floats32, sample_weight: Floats, cs: Sequence[float], tick: Callable[[], None] = lambda: None
) -> list[Reweighting]:
    """One solution for each c. Each starts from the last, so give them in order."""
    count = len(agreement)
    shares = sample_weight / sample_weight.sum()
    curvature, costs = 2 * np.eye(count), np.zeros(count)
    point = np.full(count, 1 / count)
    path = []
    for c in cs:
        # Below 1/count every row has slack and b is proportional to c, but would drown in rounding.
        solved_c = max(c, 1 / count)
        program = HingeProgram(curvature, costs, agreement, 1.0, solved_c * shares, tick)
        solution = solve_program(program, point)
        point = without_dust(solution.point)
        b = point * (c / solved_c)
        objective = b @ b + c * shares @ np.maximum(program.shortfalls(b), 0)
        rho = solved_c / c / float(point.sum())  # 1 / Σb
        influence = solution.duals / solution.duals.sum()
        path.append(Reweighting(point / point.sum(), influence, float(objective), rho))
    return path
