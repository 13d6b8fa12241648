"""The speed of the papers' methods beside plain versions of them, in CPU time on one core.

The rows are generated: 20 features, and a tenth of the labels wrong.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_table
from softmargin.arrays import Floats, Floats32, Matrix
from softmargin.boosting.lp import solve_lp
from softmargin.boosting.qp import solve_qp
from softmargin.learners.base import Learner
from softmargin.learners.kind import FitContext
from softmargin.learners.registry import BOOSTED
from softmargin.search.parameters import expand
from tests.support.direct import Ensemble, Rows, fit_ensemble
from tests.support.references import PlainNet, clarabel_qp, highs_lp

ROUNDS = 200
PROGRAMS = [("LP, nu", solve_lp, 0.3), ("QP, c", solve_qp, 100)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows in the large cases")
    shrink = 10 if parser.parse_args().quick else 1
    threadpool_limits(1)
    time_programs(20_000 // shrink)
    measure_memory(200_000 // shrink)
    time_nets([400, 10_000 // shrink, 30_000 // shrink, 100_000 // shrink])
    time_scoring(1000)


def time_programs(rows: int) -> None:
    table = []
    for kind, output in (("rbf", "sign"), ("tree", "confidence")):
        agreement, sample_weight = boosted_agreement(kind, output, rows), np.ones(rows)
        peers = [
            {"HiGHS simplex": highs_lp, "HiGHS interior point": partial(highs_lp, method="highs-ipm")},
            {"Clarabel": clarabel_qp},
        ]
        for (name, solve, value), solvers in zip(PROGRAMS, peers, strict=True):
            ours, found = timed(partial(solve, agreement, sample_weight, value))
            (theirs, objective), peer = min(
                (timed(partial(solver, agreement, sample_weight, value), repeats=1), peer)
                for peer, solver in solvers.items()
            )
            times = [f"{ours:.2f}", f"{theirs:.1f} ({peer})", f"{theirs / ours:.0f}×"]
            table.append(
                [
                    f"{name} = {value}",
                    f"{kind}, {output}",
                    *times,
                    f"{abs(found.objective / objective - 1):.0e}",
                ]
            )
    print(f"{rows:,} rows and {ROUNDS} hypotheses. HiGHS has the dual, and the quicker of its two methods.\n")
    print_table(
        ["Program", "Hypotheses", "Ours, s", "General solver, s", "Speed", "Objectives differ by"], table
    )


def measure_memory(rows: int) -> None:
    table = []
    for name, solve, value in PROGRAMS:
        with ProcessPoolExecutor(1, get_context("forkserver")) as fresh_process:
            seconds, peak = fresh_process.submit(solve_large, solve, value, rows).result()
        table.append([f"{name} = {value}", f"{seconds:.1f}", f"{peak:,.0f}"])
    print(f"{rows:,} rows and {ROUNDS} trees. The peak is the whole process's, with the boosting before.\n")
    print_table(["Program", "Seconds", "Peak memory, MB"], table)


def solve_large(solve: Callable[..., Any], value: float, rows: int) -> tuple[float, float]:
    threadpool_limits(1)
    agreement = boosted_agreement("tree", "confidence", rows)
    seconds, _ = timed(partial(solve, agreement, np.ones(rows), value), repeats=1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def time_nets(sizes: list[int]) -> None:
    table = []
    for size in sizes:
        rows, weights = generate(size), np.full(size, 1 / size)
        learner = default_learner("rbf", rows)
        points = ((rows.matrix - rows.matrix.mean(axis=0)) / rows.matrix.std(axis=0)).astype(np.float64)
        plain = PlainNet(points, rows.signs.astype(np.float64), weights, ridge=1e-6)
        nets = max(3, 40_000 // size)
        ours = time_a_net(partial(learner.fit, rows.signs, weights), nets)
        theirs = time_a_net(partial(plain.fit, 10, 5), nets)
        times = [f"{1e3 * ours:.2f}", f"{1e6 * ours / size:.2f}", f"{1e3 * theirs:.2f}"]
        table.append([f"{size:,}", *times, f"{theirs / ours:.1f}×"])
    print("Training one RBF net of 10 centres for 5 steps.\n")
    print_table(["Rows", "Ours, ms", "Ours, µs a row", "NumPy, ms", "Speed"], table)


def time_a_net(fit: Callable[[np.random.Generator], Any], nets: int) -> float:
    def fit_all() -> None:
        random = np.random.default_rng(0)
        for _ in range(nets):
            fit(random)

    return timed(fit_all)[0] / nets


def time_scoring(size: int) -> None:
    every = generate(2 * size)
    training, batch = every[np.arange(size)], every.matrix[size:]
    table = []
    for kind, peer, in_turn in (
        ("rbf", "NumPy", nets_in_turn),
        ("svm", "scikit-learn kernels", machines_in_turn),
    ):
        ensemble = fit_ensemble(default_learner(kind, training), training, ROUNDS, seed=0, c=0.03)
        ours, votes = timed(partial(ensemble.votes, batch), repeats=9)
        theirs, their_votes = timed(partial(in_turn(ensemble), batch))
        times = [f"{1e6 * ours / size:.1f}", f"{1e6 * theirs / size:.0f} ({peer})", f"{theirs / ours:.1f}×"]
        table.append([kind, len(ensemble.weights), *times, f"{np.abs(votes - their_votes).max():.0e}"])
    print(f"Scoring {size:,} rows with default learners, trained on as many.\n")
    print_table(["Learner", "Members", "Ours, µs a row", "Each in turn", "Speed", "Votes differ by"], table)


def nets_in_turn(ensemble: Ensemble) -> Callable[[Matrix], Floats]:
    nets: Any = ensemble.hypotheses
    arrays = (
        np.moveaxis(array, -1, 0).astype(np.float64, "C")
        for array in (nets.centers, nets.gammas, nets.heights)
    )
    members = list(zip(ensemble.weights, *arrays, strict=True))

    def votes(matrix: Matrix) -> Floats:
        points = nets.space.transform(matrix).astype(np.float64)
        lengths = (points**2).sum(axis=1)[:, None]
        total = np.zeros(len(points))
        for weight, centers, gammas, heights in members:
            distances = lengths - 2 * (points @ centers.T) + (centers**2).sum(axis=1)
            total += weight * np.clip(np.exp(-gammas * distances) @ heights, -1, 1)
        return total

    return votes


def machines_in_turn(ensemble: Ensemble) -> Callable[[Matrix], Floats]:
    machines: Any = ensemble.hypotheses
    members = []
    for t, weight in enumerate(ensemble.weights):
        terms = slice(machines.starts[t], machines.starts[t + 1])
        vectors = np.ascontiguousarray(machines.vectors.T[machines.indices[terms]], np.float64)
        members.append(
            (weight, vectors, machines.gammas[t], machines.coefficients[terms], machines.intercepts[t])
        )

    def votes(matrix: Matrix) -> Floats:
        points = machines.space.transform(matrix).astype(np.float64)
        return sum(
            weight * np.sign(rbf_kernel(points, vectors, float(gamma)) @ coefficients + intercept)
            for weight, vectors, gamma, coefficients, intercept in members
        )

    return votes


def generate(rows: int) -> Rows:
    return Rows.of(*make_classification(rows, 20, n_informative=10, flip_y=0.2, random_state=0))


def default_learner(kind: str, rows: Rows, **params: Any) -> Learner[Any]:
    recipe = expand("adaboost", kind, params, rows.sample)[0]
    chosen = {name: recipe.params[name] for name in BOOSTED[kind].parameters}
    return BOOSTED[kind].make(FitContext(rows.sample), **chosen)


def boosted_agreement(kind: str, output: str, size: int) -> Floats32:
    rows = generate(size)
    return fit_ensemble(default_learner(kind, rows, output=output), rows, ROUNDS, seed=0).agreement(rows)


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least of several runs, which leaves out compiling."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


if __name__ == "__main__":
    main()
