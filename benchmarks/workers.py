"""Times one large `auto` search on one and on two workers, each confined to a core. Linux only."""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.markdown import print_table
from tests.support.service import SOFTMARGIN, Worker, running_cluster
from tests.support.training import scores, train, upload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="30,000 rows instead of 100,000")
    rows = 30_000 if parser.parse_args().quick else 100_000
    seconds, models = [], []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = stack.enter_context(running_cluster(folder, apis=1, workers=0))
        client = cluster.apis[0].client
        dataset = upload(client, rows)
        for core in sorted(os.sched_getaffinity(0))[:2]:
            stack.enter_context(
                Worker(folder, cluster.env, ["taskset", "-c", str(core), SOFTMARGIN, "worker"])
            )
            started = time.perf_counter()
            job = train(client, "search", dataset, {})
            seconds.append(time.perf_counter() - started)
            models.append(scores(client, job["model"]))
    print_table(
        [f"Workers, {rows:,} rows", "Seconds", "Speed", "Same scores"],
        [
            [count, f"{taken:.1f}", f"{seconds[0] / taken:.2f}×", "yes" if model == models[0] else "NO"]
            for count, (taken, model) in enumerate(zip(seconds, models, strict=True), start=1)
        ],
    )
    raise SystemExit(0 if models[0] == models[-1] else 1)


if __name__ == "__main__":
    main()
