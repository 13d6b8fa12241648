"""How long small requests take while four clients keep uploading large tables."""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

import numpy as np

from benchmarks.load import tensor
from benchmarks.markdown import print_table
from benchmarks.routes import CSV, TRAINING, Case, seconds
from tests.support.serving import Service, running_service

UPLOADS = 4
PAUSE_SECONDS = 0.02


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    duration = parser.parse_args().seconds
    small, large = Case.of("small", 500, 1, 0), Case.of("large", 160_000, 0, 0)
    with running_service() as service, ThreadPoolExecutor(UPLOADS) as clients:
        service.train(small.csv, name="small", **TRAINING, params={"c": 0.1}, folds=2)
        idle = time_small_requests(service, small, duration / 10)
        stop = Event()
        uploading = [clients.submit(keep_uploading, service, large.csv, stop) for _ in range(UPLOADS)]
        try:
            busy = time_small_requests(service, small, duration)
        finally:
            stop.set()
        uploads = sum(client.result() for client in uploading)
    print(f"{uploads} uploads of {len(large.csv) / 1e6:.0f} MB, {UPLOADS} at a time.\n")
    print_table(
        ["Request", "Idle: median, ms", "During uploads: median, ms", "p99, ms", "Worst, ms"],
        (
            [
                name,
                *(
                    f"{time * 1000:.1f}"
                    for time in (np.median(idle[name]), *np.percentile(times, [50, 99, 100]))
                ),
            ]
            for name, times in busy.items()
        ),
    )


def keep_uploading(service: Service, table: bytes, stop: Event) -> int:
    count = 0
    while not stop.is_set():
        service.call("POST", "/datasets", content=table)
        count += 1
    return count


def time_small_requests(service: Service, case: Case, duration: float) -> dict[str, list[float]]:
    row, query = b"\n".join(case.csv.splitlines()[:2]), {"model": case.name}
    requests: dict[str, tuple[str, str, dict[str, Any]]] = {
        "One row, JSON": ("POST", "/predict", case.prediction()),
        "One row, JSON to CSV": ("POST", "/predict", case.prediction() | {"headers": CSV}),
        "One row, CSV": ("POST", "/predict", {"params": query, "content": row}),
        "One row, multipart": ("POST", "/predict", {"data": query, "files": {"file": row}}),
        "One row, /v2": (
            "POST",
            f"/v2/models/{case.name}/infer",
            {"content": json.dumps(tensor(case.batch))},
        ),
        "A page of suspects": ("GET", f"/models/{case.name}/suspects", {}),
    }
    times: dict[str, list[float]] = {name: [] for name in requests}
    end = time.monotonic() + duration
    while time.monotonic() < end:
        for name, (method, path, request) in requests.items():
            times[name].append(seconds(partial(service.call, method, path, **request)))
            time.sleep(PAUSE_SECONDS)
    return times


if __name__ == "__main__":
    main()
