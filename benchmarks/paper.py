"""The table of Rätsch, Onoda and Müller, "Soft Margins for AdaBoost" (2001), beside the published figures.

DATA_FOLDER/paper holds NAME.csv for each set, with a header, and labels of ±1 in the last column.
Splits are drawn at random, at the paper's sizes. Every choice is made by cross-validation on the first five
training sets, and then kept for all splits.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy.stats import ttest_rel
from threadpoolctl import threadpool_limits

from benchmarks import protocol
from benchmarks.markdown import print_table
from benchmarks.protocol import FOLDS, GRIDS, Trial
from softmargin.arrays import Floats

METHODS = list(GRIDS)
# Training rows, splits, and the published test error of each method.
SETS = {
    "banana": (400, 100, [10.8, 12.3, 10.9, 10.7, 10.9, 11.5]),
    "breast_cancer": (200, 100, [27.6, 30.4, 26.5, 26.8, 25.9, 26.0]),
    "diabetis": (468, 100, [24.3, 26.5, 23.8, 24.1, 25.4, 23.5]),
    "german": (700, 100, [24.7, 27.5, 24.3, 24.8, 25.3, 23.6]),
    "heart": (170, 100, [17.6, 20.3, 16.5, 17.5, 17.2, 16.0]),
    "image": (1300, 20, [3.3, 2.7, 2.7, 2.8, 2.7, 3.0]),
    "ringnorm": (400, 100, [1.7, 1.9, 1.6, 2.2, 1.9, 1.7]),
    "flare_solar": (666, 100, [34.4, 35.7, 34.2, 34.7, 36.2, 32.4]),
    "splice": (1000, 20, [10.0, 10.1, 9.5, 10.2, 10.1, 10.9]),
    "thyroid": (140, 100, [4.5, 4.4, 4.6, 4.6, 4.4, 4.8]),
    "titanic": (150, 100, [23.3, 22.6, 22.6, 24.0, 22.7, 22.4]),
    "twonorm": (400, 100, [2.9, 3.0, 2.7, 3.2, 3.0, 3.0]),
    "waveform": (400, 100, [10.7, 10.8, 9.8, 10.5, 10.1, 9.9]),
}
PUBLISHED_EXCESS = [6.6, 11.9, 1.7, 8.9, 5.8, 4.6]
PUBLISHED_WINS = [14.8, 7.2, 26.0, 14.4, 13.2, 23.5]

Measure = Callable[[Trial, dict[str, list]], dict[str, list[float]]]


@dataclass(frozen=True)
class Result:
    name: str
    chosen: dict[str, list]
    errors: dict[str, Floats]  # each method's test error on each split


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="20 rounds, 3 splits, choices from one split")
    parser.add_argument("--auto", action="store_true", help="compare `auto` with AdaBoost_Reg on 10 splits")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()

    started, results = time.perf_counter(), []
    # polars runs threads of its own, which a forked process would lose.
    with ProcessPoolExecutor(options.processes, get_context("spawn"), use_one_thread) as pool:
        for name in options.sets:
            results.append(run_set(pool, name, options))
            means = ", ".join(
                f"{method} {errors.mean():.1f}" for method, errors in results[-1].errors.items()
            )
            seconds = time.perf_counter() - started
            print(f"\r[{len(results)}/{len(options.sets)}, {seconds:.0f} s] {name}: {means}", file=sys.stderr)
    if options.auto:
        print_auto(results)
    else:
        print_errors(results)
        print_choices(results)
    print(f"{time.perf_counter() - started:.0f} s on {options.processes} processes.")


def use_one_thread() -> None:
    threadpool_limits(1)


def run_set(pool: Executor, name: str, options: argparse.Namespace) -> Result:
    training_rows, splits, _ = SETS[name]
    rounds, tuning_splits = (20, 1) if options.quick else (200, 5)
    splits = 3 if options.quick else 10 if options.auto else splits
    first = Trial(options.data_folder / "paper" / f"{name}.csv", training_rows, rounds, split=0)
    folds = [
        replace(first, split=split, fold=fold) for split in range(tuning_splits) for fold in range(FOLDS)
    ]

    grids = GRIDS | dict.fromkeys(["LP", "QP", "SVM"] if options.auto else [], ())
    for stage, measure in (("choosing the net", protocol.single_errors), ("tuning", protocol.boosted_errors)):
        for method, errors in spread(pool, f"{name}: {stage}", measure, folds, grids).items():
            if errors.size:
                grids[method] = [grids[method][errors.mean(axis=0).argmin()]]
    measure = protocol.auto_and_reg_errors if options.auto else protocol.all_errors
    trials = [replace(first, split=split) for split in range(splits)]
    tested = spread(pool, f"{name}: testing", measure, trials, grids)
    return Result(name, grids, {method: errors[:, 0] for method, errors in tested.items()})


def spread(
    pool: Executor, stage: str, measure: Measure, trials: list[Trial], grids: dict
) -> dict[str, Floats]:
    """Each method's errors, as (trials, candidates)."""
    done = []
    for errors in pool.map(measure, trials, repeat(grids)):
        done.append(errors)
        if sys.stderr.isatty():
            print(f"\r{stage} {len(done)}/{len(trials)}\033[K", end="", file=sys.stderr)
    return {method: np.array([errors[method] for errors in done]) for method in done[0]}


def print_errors(results: Sequence[Result]) -> None:
    ours = [np.array([result.errors[method] for method in METHODS]) for result in results]
    published = np.array([SETS[result.name][2] for result in results])
    means = np.array([errors.mean(axis=1) for errors in ours])
    excess = 100 * (means / means.min(axis=1, keepdims=True) - 1).mean(axis=0)
    are_best = [errors == errors.min(axis=0) for errors in ours]  # a tie is shared
    wins = 100 * np.mean([(is_best / is_best.sum(axis=0)).mean(axis=1) for is_best in are_best], axis=0)
    verdicts = [compare(result.errors["Reg"], result.errors["AdaBoost"]) for result in results]

    def beside(values: Floats, theirs: Sequence[float], digits: int) -> list[str]:
        return [f"{a:.{digits}f} ({b:.{digits}f})" for a, b in zip(values, theirs, strict=True)] + [""]

    rows = [
        [result.name, *(f"{spread_of(a)} ({b})" for a, b in zip(errors, theirs, strict=True)), verdict]
        for result, errors, theirs, verdict in zip(results, ours, published, verdicts, strict=True)
    ]
    rows.append(["**mean**", *beside(means.mean(axis=0), published.mean(axis=0), 2)])
    rows.append(["mean excess over the best, %", *beside(excess, PUBLISHED_EXCESS, 1)])
    rows.append(["splits won, %", *beside(wins, PUBLISHED_WINS, 1)])
    print("Test error in %: mean ± standard deviation over splits, with the paper's mean in brackets.\n")
    print_table(["Set", *METHODS, "Reg against AdaBoost"], rows)
    lower = (means[:, METHODS.index("Reg")] < means[:, METHODS.index("AdaBoost")]).sum()
    better, worse = (sum(verdict.startswith(word) for verdict in verdicts) for word in ("better", "worse"))
    print(
        f"Reg's mean is below AdaBoost's on {lower} of {len(results)} sets. By a paired t-test at 95% it is"
    )
    print(f"better on {better} and worse on {worse} (in the paper, better on 10 of 13).\n")


def print_choices(results: Sequence[Result]) -> None:
    header = ["Set", "centers, steps", "Reg: c", "LP: nu", "QP: c", "SVM: C, γ × features"]
    tuned = [method for method in METHODS if method != "AdaBoost"]
    print_table(
        header, [[r.name, *(str(r.chosen[method][0]).strip("()") for method in tuned)] for r in results]
    )


def print_auto(results: Sequence[Result]) -> None:
    pairs = [(result.errors["auto"], result.errors["Reg"]) for result in results]
    rows = [
        [result.name, spread_of(auto), spread_of(reg), compare(auto, reg)]
        for result, (auto, reg) in zip(results, pairs, strict=True)
    ]
    rows.append(["**mean**", *(f"{mean:.2f}" for mean in np.mean(pairs, axis=(0, 2))), ""])
    print("Test error in %: mean ± standard deviation over the same splits.\n")
    print_table(["Set", "auto", "Reg", "auto against Reg"], rows)


def spread_of(errors: Floats) -> str:
    return f"{errors.mean():.1f} ± {errors.std(ddof=1):.1f}"


def compare(errors: Floats, others: Floats) -> str:
    if np.ptp(errors - others) == 0:
        return "no test"
    t, p = ttest_rel(errors, others)
    return f"{'level' if p >= 0.05 else 'better' if t < 0 else 'worse'} (t = {t:.1f})"


if __name__ == "__main__":
    main()
