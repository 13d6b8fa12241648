"""Reading a large CSV beside pandas, how that scales, and /predict during an upload.

python -m benchmarks.reading [--quick]
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.markdown import print_table
from softmargin.limits import Limits
from softmargin.tables.reading import ReadOptions, read_file
from tests.support.serving import Service, peak_megabytes, running_service

COLUMNS = 20
REPEATS = 3
READERS = {"softmargin": lambda path: read_file(path, ReadOptions(), Limits()), "pandas": pd.read_csv}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def make_table(rows: int, kind: str) -> pl.DataFrame:
    """Decimals only, or a mix with integers, categories and gaps. The last column is a label."""
    random = np.random.default_rng(0)
    columns = [pl.Series(f"x{number}", random.normal(size=rows).round(6)) for number in range(COLUMNS - 1)]
    label = pl.Series("y", (columns[0] + columns[1] > 0).cast(pl.Int8))
    if kind == "mixed":
        words = pl.Series([f"kind {number}" for number in range(50)])
        for at in range(4):
            columns[at] = words.gather(random.integers(50, size=rows)).alias(f"x{at}")
            columns[at + 4] = (columns[at + 4] * 1000).cast(pl.Int64)
            columns[at + 8] = columns[at + 8].set(pl.Series(random.random(rows) < 0.05), None)
    return pl.DataFrame([*columns, label])


def read_once(reader: str, path: Path, warm_up: Path) -> Cost:
    READERS[reader](warm_up)
    before, started = peak_megabytes(os.getpid()), time.process_time()
    READERS[reader](path)
    return Cost(time.process_time() - started, peak_megabytes(os.getpid()) - before)


def measure(reader: str, path: Path, warm_up: Path) -> Cost:
    """The best of a few runs, each in a new process so that its peak memory is its own."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, mp_context=context, max_tasks_per_child=1) as pool:
        return min(pool.submit(read_once, reader, path, warm_up).result() for _ in range(REPEATS))


def compare_readers(folder: Path, rows: int) -> None:
    lines = []
    for kind in ("numbers", "mixed"):
        warm_up = folder / "warm-up.csv"
        make_table(500, kind).write_csv(warm_up)
        for size in (rows // 10, rows):
            path = folder / f"{kind}-{size}.csv"
            make_table(size, kind).write_csv(path)
            ours, theirs = (measure(reader, path, warm_up) for reader in READERS)
            times = (
                f"{value:.2f}" for value in (ours.seconds, theirs.seconds, ours.seconds / theirs.seconds)
            )
            lines.append(
                [f"{size:,} × {COLUMNS}, {kind}", *times, round(ours.megabytes), round(theirs.megabytes)]
            )
    print_table(["CSV, one thread", "CPU s", "pandas, CPU s", "Ratio", "Peak MB", "pandas, peak MB"], lines)


def predict_during_upload(service: Service, path: Path) -> None:
    small = make_table(500, "numbers")
    settings = {"algorithm": "adaboost", "folds": 0}
    service.train(small.write_csv().encode(), name="small", target="y", **settings)
    request = {"model": "small", "rows": small.drop("y").head(1).to_dicts()}

    def milliseconds() -> float:
        time.sleep(0.002)
        started = time.perf_counter()
        service.call("POST", "/predict", json=request)
        return 1000 * (time.perf_counter() - started)

    idle, busy = [milliseconds() for _ in range(500)], []
    with ThreadPoolExecutor(1) as pool, path.open("rb") as file:
        upload = pool.submit(service.call, "POST", "/datasets", content=file)
        while not upload.done():
            busy.append(milliseconds())
    print_table(
        ["One-row /predict", "Requests", "Median ms", "p99 ms", "Worst ms"],
        [
            [name, len(times), *(f"{value:.1f}" for value in np.percentile(times, [50, 99, 100]))]
            for name, times in (
                ("Idle", idle),
                (f"While {upload.result().json()['rows']:,} rows upload", busy),
            )
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    rows = 100_000 if parser.parse_args().quick else 1_000_000
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["POLARS_MAX_THREADS"] = "1"  # for the measured processes: pandas uses one core
        compare_readers(Path(scratch), rows)
        del os.environ["POLARS_MAX_THREADS"]
        with running_service() as service:
            predict_during_upload(service, Path(scratch) / f"numbers-{rows}.csv")


if __name__ == "__main__":
    main()
