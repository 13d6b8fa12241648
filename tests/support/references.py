"""Plain versions of our fast methods. The tests check results against them, and the benchmarks time them."""

import clarabel
import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from softmargin.arrays import Floats, Floats32
from softmargin.learners.gaussian import clustering, descent


def squared_distances(points: Floats, centers: Floats) -> Floats:
    return np.maximum((points**2).sum(axis=1)[:, None] - 2 * points @ centers.T + (centers**2).sum(axis=1), 0)


class PlainNet:
    """The adaptive RBF net in NumPy. A shape has a row for each centre: its position, and then its σ."""

    def __init__(self, points: Floats, signs: Floats, weights: Floats, ridge: float) -> None:
        self.points, self.signs, self.weights, self.ridge = points, signs, weights, ridge

    def fit(self, centers: int, steps: int, random: np.random.Generator) -> Floats:
        """The trained net's outputs on its rows."""
        shape = self.start(self.points[(random.random(centers) * len(self.points)).astype(int)])
        energy, reach = self.energy(shape), descent.FIRST_REACH * shape[:, -1].mean()
        direction, previous = np.zeros_like(shape), None
        for _ in range(steps):
            gradient = self.gradient(shape)
            beta = 0 if previous is None else np.sum(gradient * (gradient - previous)) / np.sum(previous**2)
            direction, previous = max(beta, 0) * direction - gradient, gradient
            if np.sum(gradient * direction) >= 0:
                direction = -gradient
            length = np.linalg.norm(direction)
            step, energy = self.search(shape, direction, energy, np.sum(gradient * direction), reach / length)
            if step == 0:
                break
            shape, reach = shape + step * direction, step * length
        return self.outputs

    def start(self, centers: Floats) -> Floats:
        for _ in range(clustering.ITERATIONS):
            members = np.eye(len(centers))[squared_distances(self.points, centers).argmin(axis=1)]
            sizes = members.sum(axis=0)[:, None]
            centers = np.where(sizes > 0, members.T @ self.points / np.maximum(sizes, 1), centers)
        apart = np.sqrt(squared_distances(centers, centers))
        return np.column_stack([centers, np.where(apart > 1e-3, apart, np.inf).min(axis=1)])

    def energy(self, shape: Floats) -> float:
        self.distances = squared_distances(self.points, shape[:, :-1])
        self.bumps = np.exp(-self.distances / (2 * shape[:, -1] ** 2))
        weighted = self.bumps.T * self.weights
        system = weighted @ self.bumps + self.ridge * np.eye(len(shape))
        self.heights = np.linalg.solve(system, weighted @ self.signs)
        self.outputs = self.bumps @ self.heights
        return (
            self.weights @ (self.signs - self.outputs) ** 2 + self.ridge * self.heights @ self.heights
        ) / 2

    def gradient(self, shape: Floats) -> Floats:
        """At the shape whose energy was found last."""
        centers, sigmas = shape[:, :-1], shape[:, -1]
        pulls = (self.weights * (self.outputs - self.signs))[:, None] * self.bumps * self.heights / sigmas**2
        by_center = pulls.T @ self.points - pulls.sum(axis=0)[:, None] * centers
        return np.column_stack([by_center, (pulls * self.distances).sum(axis=0) / sigmas])

    def search(
        self, shape: Floats, direction: Floats, energy: float, slope: float, step: float
    ) -> tuple[float, float]:
        best_step, best = 0.0, energy
        for _ in range(descent.MOST_TRIALS):
            trial = self.energy(shape + step * direction)
            if trial >= best and best_step > 0:
                break
            curvature = trial - energy - slope * step
            ratio = -slope * step / (2 * curvature) if curvature > 0 else descent.GROWTH
            if trial < best:
                best_step, best = step, trial
                if abs(ratio - 1) < descent.CLOSE_ENOUGH:
                    return best_step, best
            step *= np.clip(ratio, descent.GROWTH**-2, descent.GROWTH)
        return best_step, self.energy(shape + best_step * direction)


def highs_lp(agreement: Floats32, sample_weight: Floats, nu: float, method: str = "highs") -> float:
    """LP-Reg's objective from its dual, which has far fewer constraints: the least edge over row weights."""
    count, rows = agreement.shape
    result = linprog(
        np.append(np.zeros(rows), 1),
        A_ub=np.column_stack([agreement, -np.ones(count)]),
        b_ub=np.zeros(count),
        A_eq=[np.append(np.ones(rows), 0)],
        b_eq=[1],
        bounds=[*((0, price) for price in sample_weight / (nu * sample_weight.sum())), (None, None)],
        method=method,
    )
    return result.fun


def clarabel_qp(agreement: Floats32, sample_weight: Floats, c: float) -> float:
    """QP-Reg's objective. The variables are b and then ξ."""
    count, rows = agreement.shape
    margins = sparse.hstack([sparse.csc_array(agreement.T.astype(np.float64)), sparse.eye_array(rows)])
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    solver = clarabel.DefaultSolver(
        sparse.diags_array(np.append(np.full(count, 2.0), np.zeros(rows)), format="csc"),
        np.append(np.zeros(count), c * sample_weight / sample_weight.sum()),
        -sparse.vstack([margins, sparse.eye_array(count + rows)], format="csc"),
        np.append(-np.ones(rows), np.zeros(count + rows)),
        [clarabel.NonnegativeConeT(count + 2 * rows)],
        settings,
    )
    return solver.solve().obj_val
