"""Prometheus metrics.

Updating a shared metric takes a lock and, with several processes, a write to a mapped file: a tenth of a
one-row prediction in all. So requests are tallied in plain lists, and passed on a few times a second.
The library's histogram takes one value at a time, so latencies are kept in counters until they are shown.
"""

import math
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.utils import floatToGoString

from store.figures import JobFigures

LATENCY_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10, 60)
BOUNDS = [floatToGoString(bound) for bound in (*LATENCY_BUCKETS, math.inf)]
BY_BUCKET, TOTAL_SECONDS = "softmargin_requests_by_bucket", "softmargin_time_in_requests"
METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE"})
MOST_MODELS = 1000  # versions with a series of their own, in one process
OTHER = "other"

Totals = dict[tuple[str, str, str | None], float]


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "softmargin_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self._by_bucket = Counter(BY_BUCKET, "", ["method", "route", "bound"], registry=registry)
        self._seconds = Counter(TOTAL_SECONDS, "", ["method", "route"], registry=registry)
        self._predictions = Counter("softmargin_predictions", "Rows scored.", ["model"], registry=registry)
        self._loads = Counter("softmargin_model_loads", "Models loaded into a cache.", registry=registry)
        self._cache_bytes = Gauge(
            "softmargin_model_cache_bytes",
            "Size of loaded models.",
            multiprocess_mode="livesum",
            registry=registry,
        )
        self._durations: defaultdict[tuple[str, str, int], list[float]] = defaultdict(list)
        self._rows: defaultdict[str, int] = defaultdict(int)
        self._named_models: set[str] = set()
        self._loads_passed_on = 0

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        """`route` is a template, never a path, so that clients cannot invent label values."""
        self._durations[method if method in METHODS else OTHER, route, status].append(seconds)

    def count_predictions(self, model: str, rows: int) -> None:
        self._rows[model] += rows

    def flush(self, *, cache_bytes: int, loads: int) -> None:
        """`loads` counts from the start of the process."""
        for (method, route, status), durations in self._durations.items():
            self._requests.labels(method, route, status).inc(len(durations))
            self._seconds.labels(method, route).inc(sum(durations))
            buckets = [bisect_left(LATENCY_BUCKETS, seconds) for seconds in durations]
            for bucket in set(buckets):
                self._by_bucket.labels(method, route, BOUNDS[bucket]).inc(buckets.count(bucket))
        for model, rows in self._rows.items():
            if len(self._named_models) < MOST_MODELS:
                self._named_models.add(model)
            self._predictions.labels(model if model in self._named_models else OTHER).inc(rows)
        self._durations.clear()
        self._rows.clear()
        self._loads.inc(loads - self._loads_passed_on)
        self._loads_passed_on = loads
        self._cache_bytes.set(cache_bytes)

    def render(self, jobs: JobFigures | None, drift: Mapping[str, float]) -> bytes:
        """What all of this replica's processes have passed on. `jobs` is None while the database is down."""
        folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
        requests = _of_all_processes(Path(folder)) if folder else self._registry
        families = {family.name: family for family in requests.collect()}
        latency = _latency(_totals(families.pop(BY_BUCKET, None)), _totals(families.pop(TOTAL_SECONDS, None)))
        return generate_latest(_Collected([*families.values(), latency, _drift(drift), *_job_metrics(jobs)]))


@dataclass
class _Collected:
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


def _of_all_processes(folder: Path) -> MultiProcessCollector:
    """The counts of a process that has died remain, and its gauges do not."""
    for file in folder.glob("gauge_livesum_*.db"):
        pid = int(file.stem.rpartition("_")[2])
        try:
            os.kill(pid, 0)  # sends nothing
        except ProcessLookupError:
            file.unlink(missing_ok=True)
    return MultiProcessCollector(None)


def _totals(counter: Metric | None) -> Totals:
    """By method, route and, where there is one, the bucket's bound."""
    return {
        (sample.labels["method"], sample.labels["route"], sample.labels.get("bound")): sample.value
        for sample in (counter.samples if counter else [])
        if sample.name.endswith("_total")
    }


def _latency(by_bucket: Totals, seconds: Totals) -> Metric:
    meaning = "Time from a request's headers to the end of its reply."
    histogram = HistogramMetricFamily("softmargin_request_seconds", meaning, labels=["method", "route"])
    for (method, route, _), total in seconds.items():
        counts = accumulate(by_bucket.get((method, route, bound), 0) for bound in BOUNDS)
        histogram.add_metric([method, route], list(zip(BOUNDS, counts, strict=True)), total)
    return histogram


def _drift(distances: Mapping[str, float]) -> Metric:
    meaning = "The largest distance among the features that have drifted in 24 hours of served rows, or 0."
    gauge = GaugeMetricFamily("softmargin_drift", meaning, labels=["model"])
    for name, distance in distances.items():
        gauge.add_metric([name], distance)
    return gauge


def _job_metrics(jobs: JobFigures | None) -> Iterator[Metric]:
    yield GaugeMetricFamily("softmargin_database_up", "Whether the database answered.", int(jobs is not None))
    if jobs is None:
        return
    yield GaugeMetricFamily("softmargin_queue_depth", "Jobs waiting for a worker.", jobs.states["queued"])
    yield GaugeMetricFamily(
        "softmargin_queue_oldest_seconds", "The longest wait now.", jobs.oldest_queued_seconds
    )
    yield GaugeMetricFamily("softmargin_workers", "Worker processes that are alive and warm.", jobs.workers)
    yield CounterMetricFamily("softmargin_job_crashes", "Times a worker died with a job.", jobs.crashes)
    states = GaugeMetricFamily("softmargin_jobs", "Jobs in each state.", labels=["state"])
    for state, count in jobs.states.items():
        states.add_metric([state], count)
    yield states
    for name, meaning, times in (
        ("softmargin_job_wait_seconds", "Time that ended jobs spent queued.", jobs.waits),
        ("softmargin_job_run_seconds", "Time that ended jobs spent running.", jobs.runs),
    ):
        yield HistogramMetricFamily(name, meaning, buckets=times.buckets, sum_value=times.total_seconds)
