"""Training speed, accuracy and peak memory beside LightGBM and scikit-learn's AdaBoost, on generated tables.

Each fit runs in a process of its own, on one core. Our time covers what `fit_seconds` does: encoding,
binning, boosting, and the model's metrics and history. Linux only.
"""

import argparse
import io
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_table
from softmargin.encoded import Encoded
from softmargin.learners.trees.binning import bin_count
from softmargin.limits import Limits
from softmargin.search.parameters import expand
from softmargin.tables.reading import ReadOptions, read_file
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer
from softmargin.warm_up import warm_training
from tests.support.direct import Rows
from tests.support.serving import peak_megabytes, running_service

SHAPES = [(10_000, 10), (10_000, 200), (100_000, 20), (100_000, 200), (1_000_000, 10), (1_000_000, 200)]
ROUNDS, TIMED_ROUNDS, TEST_ROWS, C = 200, 2, 100_000, 0.003


class Result(NamedTuple):
    seconds: float
    error: float
    megabytes: float  # the process's peak from the loaded table on
    idle_megabytes: float = 0  # before it had a table


def generate(rows: int, columns: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to twenty columns matter, through slopes, bends and products. The classes overlap."""
    random, form = np.random.default_rng(seed), np.random.default_rng(columns)
    features = random.standard_normal((rows, columns), np.float32)
    used = features[:, form.permutation(columns)[:20]]
    slopes, bends, products = form.standard_normal((3, used.shape[1])) * 0.9 ** np.arange(used.shape[1])
    score = used @ slopes + np.sin(2 * used) @ bends + (used * np.roll(used, 1, axis=1)) @ products / 2
    return features, (score + random.logistic(size=rows) / 2 > 0).astype(np.int8)


def as_parquet(features: np.ndarray, labels: np.ndarray) -> bytes:
    file = io.BytesIO()
    pl.from_numpy(features).with_columns(label=labels).write_parquet(file, compression="uncompressed")
    return file.getvalue()


def ours(rows: int, columns: int, depth: int, threads: int = 1) -> Result:
    warm_training()
    idle = peak_megabytes(os.getpid())
    tables = [read_file(as_parquet(*generate(rows, columns, 0)), ReadOptions(), Limits())]
    params = {"rounds": ROUNDS, "depth": depth, "c": C}
    request = TrainRequest(target="label", algorithm="adaboost_reg", params=params, folds=0)

    def fit():
        # As in a worker, nothing holds the table once it is encoded.
        model = Trainer(tables.pop(), request, Limits(), threads).train().model
        return lambda features: model.predict(Encoded(features)).labels

    return _measure(fit, columns)._replace(idle_megabytes=idle)


def lightgbm(rows: int, columns: int, depth: int, like_ours: bool = False) -> Result:
    from lightgbm import LGBMClassifier

    options = {"n_estimators": ROUNDS, "max_depth": depth, "num_leaves": 2**depth, "n_jobs": 1, "verbose": -1}
    table = generate(rows, columns, 0)
    if like_ours:
        params = expand("adaboost", "tree", {}, Rows.of(*table).sample)[0].params
        options |= {
            "max_bin": bin_count(rows),
            "colsample_bytree": params["feature_fraction"],
        }
        options |= {"subsample": params["sample_fraction"], "subsample_freq": 1}
    return _measure(lambda: LGBMClassifier(**options).fit(*table).predict, columns)


def scikit_learn(rows: int, columns: int, depth: int) -> float:
    """Seconds for all rounds, from the time of the first few."""
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    table = generate(rows, columns, 0)
    began = time.perf_counter()
    AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=TIMED_ROUNDS).fit(*table)
    return (time.perf_counter() - began) * ROUNDS / TIMED_ROUNDS


def _measure(fit: Callable[[], Callable[[np.ndarray], np.ndarray]], columns: int) -> Result:
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    began = time.perf_counter()
    with threadpool_limits(1):
        predict = fit()
    seconds, megabytes = time.perf_counter() - began, peak_megabytes(os.getpid())
    features, labels = generate(TEST_ROWS, columns, 1)
    return Result(seconds, 100 * np.mean(predict(features) != labels), megabytes)


def _alone(function, *arguments, cores: int = 1):
    confine = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), confine) as pool:
        return pool.submit(function, *arguments).result()


def compare(rows: int, columns: int, depth: int) -> list[str]:
    own, peer, alike = (
        _alone(ours, rows, columns, depth),
        _alone(lightgbm, rows, columns, depth),
        _alone(lightgbm, rows, columns, depth, True),
    )
    small_enough = rows * columns <= 20_000_000
    return [
        f"{rows:,} × {columns}, depth {depth}",
        f"{own.seconds:.2f}",
        f"{peer.seconds / own.seconds:.1f}×",
        f"{alike.seconds / own.seconds:.1f}×",
        f"{_alone(scikit_learn, rows, columns, depth) / own.seconds:.0f}×" if small_enough else "",
        f"{own.error:.2f} / {peer.error:.2f} / {alike.error:.2f}",
        f"{own.megabytes:.0f} / {peer.megabytes:.0f} / {own.idle_megabytes:.0f}",
    ]


def auto_at_scale(rows: int, data: Path | None) -> None:
    tables = {f"{rows:,} × 20": as_parquet(*generate(rows, 20, 0))}
    if data:
        tables["letter"] = (data / "real" / "letter.csv").read_bytes().replace(b'"letter"', b"label", 1)
    results = []
    for name, table in tables.items():
        with running_service({"SOFTMARGIN_THREADS": "2"}) as service:
            began = time.perf_counter()
            model = service.train(table, name="large", target="label")
            seconds, error = time.perf_counter() - began, model["metrics"]["validation"]["error"]
            results.append([name, f"{seconds:.0f}", f"{service.peak_megabytes():.0f}", f"{100 * error:.2f}"])
    print_table(
        ["`auto` on two cores", "Seconds", "Sum of all processes' peaks, MB", "Validation error, %"], results
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder that holds real/letter.csv")
    parser.add_argument("--quick", action="store_true", help="only the smaller tables")
    arguments = parser.parse_args()
    shapes = SHAPES[:3] if arguments.quick else SHAPES
    header = [
        "Table",
        "Our seconds",
        "Against LightGBM",
        "With our bins and sampling",
        "Against scikit-learn",
    ]
    print_table(
        [
            *header,
            "Test error, % (ours / LightGBM / sampled)",
            "Peak MB (ours / LightGBM / our idle process)",
        ],
        (compare(*shape) for shape in [(100_000, 20, 3), *((*shape, 6) for shape in shapes)]),
    )
    rows = shapes[-1][0]
    both = {threads: _alone(ours, rows, 20, 6, threads, cores=threads) for threads in (1, 2)}
    print_table(
        [f"Threads, on {rows:,} × 20", "Seconds", "Test error, %"],
        ([threads, f"{result.seconds:.2f}", f"{result.error:.3f}"] for threads, result in both.items()),
    )
    auto_at_scale(rows, None if arguments.quick else arguments.data)


if __name__ == "__main__":
    main()
