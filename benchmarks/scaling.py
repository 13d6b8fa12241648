"""How a job's time and memory grow with the rows, columns and classes, and whether `time_limit` holds.

Each job runs in a process of its own, on one thread, from the table in memory to the finished model.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from benchmarks.markdown import print_table
from softmargin.blas import one_blas_thread
from softmargin.errors import InvalidInputError
from softmargin.limits import Limits
from softmargin.tables.reading import ReadOptions, read_file
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer
from softmargin.warm_up import warm_training
from tests.support.serving import peak_megabytes, running_service

Shape = tuple[int, int, int]  # rows, columns, classes

GROWTH: list[list[Shape]] = [
    [(10_000, 20, 2), (100_000, 20, 2), (1_000_000, 20, 2)],
    [(1000, 20, 2), (1000, 200, 2), (1000, 2000, 2)],
    [(10_000, 20, 20), (10_000, 20, 200)],
]
LIMIT = 5
LIMITED: list[tuple[Shape, dict[str, Any]]] = [
    ((200, 2000, 2), {}),
    ((5000, 5000, 2), {}),
    ((20_000, 20, 200), {}),
    ((4000, 20, 200), {}),
    ((1_000_000, 20, 2), {}),
    ((20_000, 20, 2), {"algorithm": "adaboost_reg", "learner": "rbf", "params": {"centers": 500}}),
    ((20_000, 20, 10), {"algorithm": "adaboost_reg", "learner": "svm"}),
    ((100_000, 20, 5), {"algorithm": "lp_reg", "params": {"rounds": 2000}}),
    ((100_000, 20, 5), {"algorithm": "qp_reg", "params": {"rounds": 2000}}),
]


class Job(NamedTuple):
    seconds: float  # by the clock
    cpu_seconds: float
    longest_silence: float  # between two reports of progress, which is also the wait for a cancel
    megabytes: float  # beyond those of the idle process
    error: float | None  # on validation; None if the job was refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["growth", "limits", "largest"])
    {"growth": growth, "limits": limits, "largest": largest}[parser.parse_args().part]()


def growth() -> None:
    jobs = ((shape, alone(shape, {})) for shapes in GROWTH for shape in shapes)
    print_table(
        ["Rows × columns, classes", "CPU s", "MB", "Validation error %"],
        (
            [name(shape), f"{job.cpu_seconds:.1f}", f"{job.megabytes:.0f}", f"{job.error:.1%}"]
            for shape, job in jobs
        ),
    )


def limits() -> None:
    lines = []
    for shape, fields in LIMITED:
        job = alone(shape, fields | {"time_limit": LIMIT})
        method = " ".join(fields.get(field, "") for field in ("algorithm", "learner")).strip() or "auto"
        outcome = "refused" if job.error is None else f"{job.error:.1%}"
        lines.append(
            [f"{name(shape)}, {method}", f"{job.seconds:.1f}", f"{job.longest_silence:.1f}", outcome]
        )
    print_table([f"With a limit of {LIMIT} s", "Seconds", "Longest silence", "Validation error"], lines)


def largest() -> None:
    """The limit of rows, through the service and with all its threads."""
    with tempfile.NamedTemporaryFile(suffix=".parquet") as file, running_service() as service:
        generate(10_000_000, 20, 2).write_parquet(file.name)
        began, cpu = time.perf_counter(), service.cpu_seconds()
        model = service.train(Path(file.name), name="largest", target="label")
        print(
            f"10,000,000 × 20: {time.perf_counter() - began:.0f} s, {service.cpu_seconds() - cpu:.0f} CPU s, "
            f"at most {service.peak_megabytes():,.0f} MB, {model['metrics']['validation']['error']:.1%} error"
        )


def generate(rows: int, columns: int, classes: int) -> pl.DataFrame:
    """Classes that overlap, told apart by slopes and products of ten columns."""
    random = np.random.default_rng(0)
    features = random.standard_normal((rows, columns), np.float32)
    terms = np.hstack([features[:, :10], features[:, :5] * features[:, 5:10]])
    scores = terms @ random.standard_normal((15, classes), np.float32) + random.gumbel(size=(rows, classes))
    return pl.from_numpy(features).with_columns(label=pl.Series(scores.argmax(axis=1)).cast(pl.String) + "c")


def run(shape: Shape, fields: dict[str, Any]) -> Job:
    warm_training()
    idle = peak_megabytes(os.getpid())
    with tempfile.NamedTemporaryFile() as file:
        generate(*shape).write_parquet(file.name)
        table = read_file(Path(file.name), ReadOptions(), Limits())
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    moments, cpu = [time.perf_counter()], time.process_time()
    try:
        with one_blas_thread():
            trainer = Trainer(table, TrainRequest(target="label", **fields), Limits())
            model = trainer.train(lambda *_: moments.append(time.perf_counter())).model
        error = model.summary.metrics.validation.error
    except InvalidInputError:
        error = None
    moments.append(time.perf_counter())
    silence = max(later - earlier for earlier, later in pairwise(moments))
    return Job(
        moments[-1] - moments[0],
        time.process_time() - cpu,
        silence,
        peak_megabytes(os.getpid()) - idle,
        error,
    )


def alone(shape: Shape, fields: dict[str, Any]) -> Job:
    os.environ["POLARS_MAX_THREADS"] = "1"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run, shape, fields).result()


def name(shape: Shape) -> str:
    return "{:,} × {:,}, {}".format(*shape)


if __name__ == "__main__":
    main()
