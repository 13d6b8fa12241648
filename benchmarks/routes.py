"""The time of every route on a small and a large input, and what heavy requests do to one-row predictions.

The embedded service runs on SQLite. For the second table it has one core, and wrk another.
"""

import argparse
import io
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from uuid import uuid4

import numpy as np
import polars as pl
from sqlalchemy import insert

from benchmarks.load import KEY, SERVER_CORE, Load, tensor
from benchmarks.markdown import print_table
from store.columns import Now
from store.database import Database
from store.models import NewVersion, insert_version
from store.schema import jobs
from tests.support.serving import Service, running_service
from worker.settings import Settings

FEATURES = [f"x{number}" for number in range(20)]
TRAINING = {"target": "y", "algorithm": "adaboost_reg"}
CSV = {"Accept": "text/csv"}
JSON = {"Content-Type": "application/json"}
ENV = {"SOFTMARGIN_API_KEYS": KEY}


@dataclass
class Case:
    """A table, a batch of its rows, and the name of the model that is trained on it."""

    name: str
    csv: bytes
    batch: list[list[float]]
    listed: int  # how many jobs and models the lists hold

    @classmethod
    def of(cls, name: str, rows: int, batch: int, listed: int) -> "Case":
        random = np.random.default_rng(0)
        x = random.normal(size=(rows, len(FEATURES))).round(4)
        y = (x[:, 0] + x[:, 1] * x[:, 2] > 0) ^ (random.random(rows) < 0.1)
        file = io.BytesIO()
        ids = "C" + pl.int_range(rows).cast(pl.String)
        pl.DataFrame(x, FEATURES, orient="row").with_columns(id=ids, y=y.astype(int)).write_csv(file)
        return cls(name, file.getvalue(), x[:batch].tolist(), listed)

    def prediction(self) -> dict[str, Any]:
        return {"content": json.dumps({"model": f"{self.name}@1", "rows": self.batch}), "headers": JSON}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the large sizes")
    rows = 100_000 if parser.parse_args().quick else 1_000_000
    small, large = Case.of("small", 500, 1, 10), Case.of("large", rows, rows // 10, rows // 100)
    with tempfile.TemporaryDirectory() as folder:
        with running_service(ENV, data_dir=Path(folder)) as service:
            times = [time_routes(service, case) for case in (small, large)]
        print(
            f"Small: 500 rows, a batch of 1. Large: {rows:,} rows, a batch of {len(large.batch):,}, ", end=""
        )
        print(f"and {large.listed:,} jobs and models.\n")
        print_table(
            ["Route", "Small, ms", "Large, ms"],
            ([route, *(f"{column[route] * 1000:,.1f}" for column in times)] for route in times[0]),
        )
        with running_service(ENV, data_dir=Path(folder), cores=SERVER_CORE) as service:
            print_cliffs(service, small, large)
        with running_service(ENV, data_dir=Path(folder)) as service:
            print_start(service, small)


def time_routes(service: Service, case: Case) -> dict[str, float]:
    def timed(method: str, path: str, **request: Any) -> float:
        return typical_seconds(partial(service.call, method, path, **request))

    def once(method: str, path: str, **request: Any) -> tuple[float, Any]:
        reply = service.call(method, path, **request)
        return reply.elapsed.total_seconds(), reply.content and reply.json()

    name, model, times = case.name, f"/models/{case.name}@1", {}
    service.train(case.csv, name=name, **TRAINING, params={"c": 0.1}, folds=2)
    fill_lists(service, case)
    file = service.call("GET", f"{model}/export").content

    times["POST /datasets, CSV"], dataset = once("POST", "/datasets", content=case.csv)
    times["GET /datasets/{id}"] = timed("GET", f"/datasets/{dataset['id']}")
    fields = {"name": "cancelled", **TRAINING}
    for form, request in (
        ("multipart", {"files": {"file": case.csv}, "data": fields}),
        ("dataset id", {"json": fields | {"dataset": dataset["id"]}}),
    ):
        times[f"POST /train, {form}, until 202"], job = once("POST", "/train", **request)
        times["POST /jobs/{id}/cancel"], _ = once("POST", f"/jobs/{job['id']}/cancel")
    times["GET /jobs/{id}"] = timed("GET", f"/jobs/{job['id']}")
    times["DELETE /datasets/{id}"], _ = once("DELETE", f"/datasets/{dataset['id']}")

    times["POST /predict, the batch as JSON"] = timed("POST", "/predict", **case.prediction())
    times["POST /predict, the table as CSV"] = timed(
        "POST", f"/predict?model={name}@1", content=case.csv, headers=CSV
    )
    times["POST /v2/…/infer, the batch"] = timed(
        "POST", f"/v2/models/{name}/versions/1/infer", content=json.dumps(tensor(case.batch))
    )
    times["POST …/margins, the table as CSV"] = timed("POST", f"{model}/margins", content=case.csv)
    for report in (
        "margins",
        "margins?on=validation&format=svg",
        "margins?round=50",
        "history",
        "suspects",
        "suspects?values=true",
        "suspects?limit=1000000",
        "suspects?limit=1000000&values=true&format=csv",
        "export",
    ):
        times[f"GET …/{report}"] = timed("GET", f"{model}/{report}")
    times["POST /models/import"] = timed("POST", "/models/import?name=imported", content=file)
    times["DELETE /models/{ref}"], _ = once(
        "DELETE", "/models/" + service.call("GET", "/models/imported").json()["model"]
    )
    times["PUT …/aliases/{alias}"] = timed("PUT", "/models/filler/aliases/staging", json={"version": 1})
    times["DELETE …/aliases/{alias}"], _ = once("DELETE", "/models/filler/aliases/staging")
    times["GET /models/{ref}"] = timed("GET", model)
    times["GET /v2/models/{name}"] = timed("GET", f"/v2/models/{name}")
    for path in ("/datasets", "/jobs", "/models", "/models/filler/versions", "/metrics", "/health/ready"):
        times[f"GET {path}"] = timed("GET", path)
    return times


def fill_lists(service: Service, case: Case) -> None:
    """Straight into the database: half of the models are versions of one name, and half have their own."""
    model = service.call("GET", "/models/small@1").json()
    version = NewVersion(b"never loaded", model)
    job = {"name": "filler", "request": TRAINING, "warnings": [], "state": "cancelled", "stage": "cancelled"}
    with (
        closing(Database(Settings(data_dir=service.data_dir).database)) as database,
        database.write() as connection,
    ):
        for number in range(case.listed):
            insert_version(connection, f"filler-{number}" if number % 2 else "filler", version)
            connection.execute(
                insert(jobs).values(id=uuid4().hex, started_at=Now(), finished_at=Now(), **job)
            )


def print_cliffs(service: Service, small: Case, large: Case) -> None:
    file = service.call("GET", "/models/large@1/export").content
    copies = [
        service.call("POST", "/models/import?name=cold", content=file).json()["model"] for _ in range(50)
    ]
    batch = large.prediction()

    def load_cold_models() -> None:
        for copy in copies:
            service.call("POST", "/predict", json={"model": copy, "rows": large.batch[:1]})

    disturbances: dict[str, Callable[[], object]] = {
        "Nothing": partial(time.sleep, 2),
        f"A batch of {len(large.batch):,} rows": partial(service.call, "POST", "/predict", **batch),
        "An upload of the large table": partial(service.call, "POST", "/datasets", files={"file": large.csv}),
        f"{len(copies)} cold model loads": load_cold_models,
        "All suspects of the large table": partial(
            service.call, "GET", "/models/large/suspects?limit=1000000"
        ),
    }
    steady = Load(service, "/predict", [{"model": "small@1", "rows": small.batch}], connections=4)
    lines = []
    for name, disturb in disturbances.items():
        with steady.running() as outcome:
            time.sleep(0.1)  # for wrk to connect
            disturb()
        lines.append([name, f"{outcome.p99_ms:.1f}", f"{outcome.worst_ms:.1f}", f"{outcome.per_second:,.0f}"])
    print_table(["One-row predictions during", "p99, ms", "Worst, ms", "Requests/s"], lines)


def print_start(service: Service, small: Case) -> None:
    steps = {
        "First job: 500 rows, `adaboost_reg`, POST to model": partial(
            service.train, small.csv, name="a", **TRAINING
        ),
        "First prediction, JSON": partial(service.call, "POST", "/predict", **small.prediction()),
        "First prediction, CSV": partial(service.predict, "small", small.csv),
    }
    times = {"Warm start, until ready": service.start_seconds} | {
        name: seconds(step) for name, step in steps.items()
    }
    print_table(["After a start", "Seconds"], ([name, f"{time:.2f}"] for name, time in times.items()))


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def typical_seconds(action: Callable[[], object]) -> float:
    """The median of up to nine runs, or of as many as fit in a second."""
    runs = [seconds(action)]
    while len(runs) < 9 and sum(runs) < 1:
        runs.append(seconds(action))
    return median(runs)


if __name__ == "__main__":
    main()
