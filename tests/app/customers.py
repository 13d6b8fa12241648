"""A small table of customers with a few wrong labels, and the calls that the tests of the API share."""

import csv
import io
from typing import Any
from uuid import uuid4

import httpx
import numpy as np

from tests.support.training import QUICK, answer

FULL_KEY, PREDICT_KEY = "full-3f9a1c", "predict-77b2e0"
FLIPPED = [3, 50, 120]


def _customers() -> list[dict[str, Any]]:
    random = np.random.default_rng(0)
    tenures = random.choice([*range(1, 13), *range(40, 60)], 200).tolist()
    return [
        {
            "customer": f"C-{row:04}",
            "tenure": tenure,
            "charges": round(random.uniform(20, 90), 1),
            "plan": str(random.choice(["basic", "plus", "pro"])),
            "churn": "Yes" if (tenure < 20) != (row in FLIPPED) else "No",
        }
        for row, tenure in enumerate(tenures)
    ]


CUSTOMERS = _customers()
FEATURES = ["tenure", "charges", "plan"]


def as_csv(rows: list[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def read_csv(reply: httpx.Response) -> list[dict[str, str]]:
    assert reply.headers["content-type"].startswith("text/csv"), reply.text
    return list(csv.DictReader(io.StringIO(reply.text)))


def new_name() -> str:
    return uuid4().hex[:12]


def training(**fields: Any) -> dict[str, Any]:
    table = {} if "dataset" in fields else {"rows": CUSTOMERS}
    return {"name": new_name(), "target": "churn", **table, **QUICK, **fields}


def trained(client: httpx.Client, **fields: Any) -> dict[str, Any]:
    """The job, once it has succeeded."""
    job = answer(client.post("/train?wait=120", json=training(**fields)))
    assert job["state"] == "succeeded"
    return job


def predicted(client: httpx.Client, model: str, rows: list[Any] = CUSTOMERS, **fields: Any) -> dict[str, Any]:
    return answer(client.post("/predict", json={"model": model, "rows": rows, **fields}))


def copy_of(client: httpx.Client, model: str, name: str) -> str:
    file = client.get(f"/models/{model}/export").content
    return answer(client.post("/models/import", params={"name": name}, content=file))["model"]


def refusal(reply: httpx.Response, status: int) -> str:
    """The detail of a problem that must have that status."""
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json"), (
        reply.text
    )
    problem = reply.json()
    assert (problem["status"], problem["request_id"]) == (status, reply.headers["x-request-id"])
    return problem["detail"]
