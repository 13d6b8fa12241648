"""Mehrotra's interior-point method for a program of hinge losses.

A general solver sees a sparse program with a slack variable for each row. Here those are eliminated by hand,
which leaves one dense product and one small Cholesky factor for each of some twenty iterations.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dpotrf, dpotrs

from softmargin.arrays import Floats, Floats32

TOLERANCE = 1e-9  # on the duality gap, as a share of the objective
MOST_ITERATIONS = 100
FIRST_BARRIER = 30.0  # in units of an average row's loss
TO_BOUNDARY = 0.99


@dataclass(frozen=True)
class HingeProgram:
    """Minimise ½ xᵀ·curvature·x + costs·x + Σ_i prices_i · max(0, target − x·matrix[:, i]) over x ≥ 0."""

    curvature: Floats
    costs: Floats
    matrix: Floats32 | Floats  # (variables, rows)
    target: float
    prices: Floats
    tick: Callable[[], None] = lambda: None  # called at every step; may raise to cancel

    def shortfalls(self, point: Floats) -> Floats:
        # einsum works in double precision without a double-precision copy of the matrix.
        return self.target - np.einsum("t,ti->i", point, self.matrix)


@dataclass(frozen=True)
class Solution:
    point: Floats
    duals: Floats  # for each row, between zero and its price
    objective: float


def solve_interior(program: HingeProgram, guess: Floats) -> Solution:
    path = _CentralPath(program, guess)
    for _ in range(MOST_ITERATIONS):
        if path.gap <= TOLERANCE * abs(path.solution.objective) or not path.advance():
            break
        program.tick()
    return path.solution


class _CentralPath:
    """The primal unknowns are x, each row's slack ξ, and its surplus x·matrix + ξ − target.

    Their dual partners are z, price − u and u. Each side is one positive vector in that order, and the steps
    drive all products of partners to zero together.
    """

    def __init__(self, program: HingeProgram, guess: Floats) -> None:
        self._program = program
        self._matrix = np.asarray(program.matrix, np.float64)
        count, rows = self._matrix.shape
        self._x, self._slack, self._surplus = slice(count), slice(count, -rows), slice(-rows, None)
        # A start where every product equals the barrier, and every row's constraints hold.
        start = (guess + max(guess.mean(), 1e-3 / count)) / 2
        half = (program.target - start @ self._matrix) / 2
        barrier = FIRST_BARRIER * program.prices.mean() * (2 * np.abs(half).mean() + 1e-3)
        softness = barrier / program.prices
        room = softness + np.hypot(half, softness)
        self._primal = np.concatenate([start, room + half, room - half])
        self._dual = barrier / self._primal

    @property
    def gap(self) -> float:
        return float(self._primal @ self._dual)

    @property
    def solution(self) -> Solution:
        program, x = self._program, self._primal[self._x]
        objective = (
            x @ (program.curvature @ x / 2 + program.costs) + program.prices @ self._primal[self._slack]
        )
        return Solution(x, self._dual[self._surplus], float(objective))

    def advance(self) -> bool:
        """One predictor and corrector step, unless rounding has made Newton's system singular."""
        if not self._factorise():
            return False
        primal_step, dual_step, length = self._newton(np.zeros_like(self._primal))
        predicted = (self._primal + length * primal_step) @ (self._dual + length * dual_step)
        barrier = self.gap / len(self._primal) * (predicted / self.gap) ** 3
        primal_step, dual_step, length = self._newton(barrier - length * primal_step * dual_step)
        self._primal += length * primal_step
        self._dual += length * dual_step
        return True

    def _factorise(self) -> bool:
        program, x = self._program, self._x
        self._ratios = ratios = self._primal / self._dual
        self._stiffness = 1 / (ratios[self._slack] + ratios[self._surplus])
        gradient = program.curvature @ self._primal[x] + program.costs
        self._residual = gradient - self._matrix @ self._dual[self._surplus] - self._dual[x]
        scaled = self._matrix * np.sqrt(self._stiffness)
        system = dsyrk(1.0, scaled.T, 1.0, program.curvature, trans=1, lower=1)
        # Repeated hypotheses make the product singular, so the diagonal is raised past its rounding.
        np.fill_diagonal(system, system.diagonal() * (1 + 1e-13) + 1 / ratios[x])
        self._factor, failed = dpotrf(system, lower=1, overwrite_a=1, clean=0)
        return not failed

    def _newton(self, products: Floats) -> tuple[Floats, Floats, float]:
        """The steps towards these products of partners, and how much of them keeps everything positive."""
        x, ratios = self._x, self._ratios
        wanted = products / self._dual - self._primal
        pull = self._stiffness * (wanted[self._surplus] - wanted[self._slack])
        x_step, _ = dpotrs(
            self._factor, wanted[x] / ratios[x] - self._residual + self._matrix @ pull, lower=1
        )
        u_step = pull - self._stiffness * (x_step @ self._matrix)
        dual_step = np.concatenate([(wanted[x] - x_step) / ratios[x], -u_step, u_step])
        primal_step = wanted - ratios * dual_step
        fastest_fall = -min((primal_step / self._primal).min(), (dual_step / self._dual).min())
        return primal_step, dual_step, TO_BOUNDARY / max(fastest_fall, TO_BOUNDARY)
