from concurrent.futures import ThreadPoolExecutor

import httpx
from prometheus_client.parser import text_string_to_metric_families

from app.state import metrics
from tests.app.customers import CUSTOMERS, copy_of, new_name
from tests.support.programs import wait_for
from tests.support.training import answer


def total(text: str, name: str, **labels: str) -> float:
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return sum(
        sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
    )


def test_counts_add_up_over_processes(guarded, guarded_churn):
    client = guarded.client
    model = copy_of(client, guarded_churn, new_name())

    def predict(_: int) -> str:
        """Returns the first part of the request id, which tells the processes apart."""
        reply = apart.post("/predict", json={"model": model, "rows": CUSTOMERS[:3]})
        return reply.raise_for_status().headers["x-request-id"].partition("-")[0]

    answered: list[str] = []
    unshared = httpx.Limits(max_keepalive_connections=0)
    with (
        httpx.Client(
            base_url=client.base_url, headers=client.headers, limits=unshared, trust_env=False
        ) as apart,
        ThreadPoolExecutor(8) as threads,
    ):
        wait_for(lambda: answered.extend(threads.map(predict, range(16))) or len(set(answered)) == 2)
    wait_for(
        lambda: (
            total(client.get("/metrics").text, "softmargin_predictions_total", model=model)
            == 3 * len(answered)
        )
    )

    text = client.get("/metrics").text
    requests = total(text, "softmargin_requests_total", route="/predict")
    assert requests == total(text, "softmargin_request_seconds_count", route="/predict") >= len(answered)
    succeeded = answer(client.get("/jobs", params={"state": "succeeded"}))["total"]
    assert total(text, "softmargin_jobs", state="succeeded") == succeeded
    assert total(text, "softmargin_job_run_seconds_count") >= 1


def test_labels_are_templates_and_never_paths(client):
    secret = new_name()
    client.get(f"/models/{secret}")
    client.get(f"/{secret}")
    client.request("PATCH", "/jobs")
    text = client.get("/metrics").text
    assert secret not in text
    assert "PATCH" not in text
    assert total(text, "softmargin_requests_total", route="/models/{ref}", status="404") >= 1
    assert total(text, "softmargin_database_up") == 1
    assert total(text, "softmargin_workers") == client.get("/health/ready").json()["workers"] > 0


def test_tallies_reach_the_right_buckets_and_models_are_bounded(monkeypatch):
    monkeypatch.setattr(metrics, "MOST_MODELS", 2)
    tallies = metrics.Metrics()
    for seconds in (0.001, 0.002, 100):
        tallies.count_request("GET", "/jobs", 200, seconds)
    for version in range(5):
        tallies.count_predictions(f"churn@{version}", 10)
    tallies.flush(cache_bytes=0, loads=0)
    text = tallies.render(None, {}).decode()
    buckets = [
        total(text, "softmargin_request_seconds_bucket", le=bound) for bound in ("0.001", "60.0", "+Inf")
    ]
    assert buckets == [1, 2, 3]
    assert total(text, "softmargin_request_seconds_sum") == 100.003
    assert total(text, "softmargin_predictions_total", model="other") == 30
    assert total(text, "softmargin_database_up") == 0


def test_readiness_says_what_is_running(client):
    expected = {"status": "ready", "writable": True, "broker": True, "workers": 2}  # one is for short jobs
    wait_for(lambda: answer(client.get("/health/ready")) == expected)
