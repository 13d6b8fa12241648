"""A noisy table, and the calls that train and predict on it through HTTP."""

import json
from functools import cache
from typing import Any

import httpx
import numpy as np

QUICK = {"algorithm": "adaboost_reg", "folds": 2, "params": {"c": 0.1, "rounds": 20}}
# A second or so on 20,000 rows: long enough to be caught in the middle.
SLOW = {"algorithm": "adaboost_reg", "folds": 0, "params": {"c": 0.1, "rounds": 1000}}
ENDLESS = {"algorithm": "adaboost_reg", "folds": 20, "params": {"rounds": 2000}}
ROWS = np.random.default_rng(1).normal(size=(50, 6)).round(3).tolist()
COLUMNS = [f"x{number}" for number in range(6)]


@cache
def noisy_csv(rows: int, columns: int = len(COLUMNS)) -> bytes:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns)).round(3)
    labels = np.where((x[:, 0] + x[:, 1] * x[:, 2] > 0) ^ (random.random(rows) < 0.1), "yes", "no")
    lines = (",".join([*map(str, row), label]) for row, label in zip(x.tolist(), labels, strict=True))
    return "\n".join([",".join([*(f"x{number}" for number in range(columns)), "y"]), *lines]).encode()


def answer(reply: httpx.Response) -> Any:
    assert reply.is_success, f"{reply.status_code}: {reply.text}"
    return reply.json()


def upload(client: httpx.Client, rows: int) -> str:
    return answer(client.post("/datasets", content=noisy_csv(rows)))["id"]


def start_job(client: httpx.Client, name: str, dataset: str, fields: dict[str, Any]) -> str:
    return answer(client.post("/train", json={"name": name, "dataset": dataset, "target": "y", **fields}))[
        "id"
    ]


def ended_job(client: httpx.Client, job_id: str) -> dict[str, Any]:
    return answer(client.get(f"/jobs/{job_id}", params={"wait": 150}))


def train(client: httpx.Client, name: str, dataset: str, fields: dict[str, Any]) -> dict[str, Any]:
    job = ended_job(client, start_job(client, name, dataset, fields))
    assert job["state"] == "succeeded", json.dumps(job)
    return job


def predict(client: httpx.Client, model: str) -> httpx.Response:
    return client.post("/predict", json={"model": model, "columns": COLUMNS, "rows": ROWS, "scores": True})


def scores(client: httpx.Client, model: str) -> list[list[float]]:
    """Enough to tell one model from another."""
    return answer(predict(client, model))["scores"]
