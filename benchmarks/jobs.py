"""What the service adds around a fit: the time to start, and the time from POST to model beyond the fit."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.markdown import print_table
from tests.support.service import Api, running_cluster
from tests.support.training import answer, noisy_csv

JOBS = {
    "500 rows, default search": (500, {}),
    "100,000 rows, one fit": (100_000, {"folds": 0, "params": '{"c": 0.1}'}),
}


def time_jobs(mode: str, client: httpx.Client, repeats: int) -> list[list[str]]:
    """For each job: the first run after a start, and the medians of all runs."""
    lines = []
    for title, (rows, fields) in JOBS.items():
        query = {"name": "timed", "target": "y", "algorithm": "adaboost_reg", "wait": 600, **fields}
        table, totals, added = noisy_csv(rows, columns=20), [], []
        for _ in range(repeats):
            started = time.perf_counter()
            job = answer(client.post("/train", params=query, content=table))
            totals.append(time.perf_counter() - started)
            added.append(totals[-1] - answer(client.get(f"/models/{job['model']}"))["fit_seconds"])
        seconds = (totals[0], statistics.median(totals), statistics.median(added))
        lines.append([f"{mode}: {title}", *(f"{value:.2f}" for value in seconds)])
    return lines


def time_start(api: Api) -> str:
    started = time.perf_counter()
    with api:
        return f"{time.perf_counter() - started:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer repeats, and no first start")
    quick = parser.parse_args().quick
    repeats = 3 if quick else 9
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Api(folder) as api:
            lines = time_jobs("SQLite", api.client, repeats)
        starts = [["Later starts", time_start(api)]]
        if not quick:
            starts.append(["First start", time_start(Api(folder, {"NUMBA_CACHE_DIR": f"{folder}/kernels"}))])
        with running_cluster(folder, apis=1, workers=1) as cluster:
            lines += time_jobs("Postgres", cluster.apis[0].client, repeats)
    print_table(
        ["Seconds from a CSV upload of 20 columns to a model", "First", "Median", "Beyond the fit"], lines
    )
    print_table(["`softmargin serve`", "Seconds to ready"], starts)


if __name__ == "__main__":
    main()
