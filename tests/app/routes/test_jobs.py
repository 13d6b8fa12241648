import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.app.customers import CUSTOMERS, as_csv, new_name, predicted, refusal, trained, training
from tests.support.programs import wait_for
from tests.support.service import Api
from tests.support.training import QUICK, answer, start_job, upload

ENDLESS = {"algorithm": "adaboost_reg", "folds": 20, "params": {"c": 0.1, "rounds": 10_000}}


def relabelled(label) -> list[dict]:
    return [row | {"churn": label(number)} for number, row in enumerate(CUSTOMERS)]


def stored(client) -> tuple[int, int]:
    return answer(client.get("/datasets"))["total"], answer(client.get("/jobs"))["total"]


def test_every_form_of_the_request_gives_the_same_model(client):
    name, file = new_name(), as_csv(CUSTOMERS)
    fields = {"name": name, "target": "churn", **QUICK, "ignore": ["charges"], "class_weight": "balanced"}
    as_text = {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
    dataset = answer(client.post("/datasets", content=file))["id"]
    requests = [
        {"json": fields | {"rows": CUSTOMERS}},
        {"json": fields | {"dataset": dataset}},
        {"content": file, "params": as_text},
        {"files": {"file": file}, "data": as_text | {"ignore": "charges"}},
        {"params": as_text | {"dataset": dataset}},
    ]
    scores = []
    for version, request in enumerate(requests, 1):
        reply = client.post("/train", **request | {"params": request.get("params", {}) | {"wait": 60}})
        assert (reply.status_code, reply.json()["model"]) == (200, f"{name}@{version}")
        prediction = predicted(client, name, scores=True)
        assert prediction["model"] == f"{name}@{version}"  # at once, on the replica that reported the job
        scores.append(prediction["scores"])
    assert all(other == scores[0] for other in scores)


def test_without_wait_the_answer_is_the_queued_job(client):
    reply = client.post("/train", json=training())
    assert (reply.status_code, reply.json()["state"], reply.json()["model"]) == (202, "queued", None)
    job = answer(client.get(reply.headers["location"], params={"wait": 60}))
    assert (job["state"], job["progress"], job["stage"], job["error"]) == ("succeeded", 1, "done", None)
    assert answer(client.get("/jobs", params={"name": job["name"], "state": "succeeded"}))["items"] == [job]
    assert "already succeeded" in refusal(client.post(f"/jobs/{job['id']}/cancel"), 409)


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"target": "churned"}, 422, "'churned'"),
        ({"rows": relabelled(lambda _: "Yes")}, 422, "only one class"),
        ({"rows": relabelled(lambda row: row * 0.37)}, 422, "continuous"),
        ({"rows": relabelled(lambda row: 7 if row % 2 else "7")}, 422, "all text"),
        ({"ignore": ["colour"]}, 422, "'colour'"),
        ({"name": "my model"}, 422, "'my model'"),
        ({"name": ".."}, 422, "'..'"),
        ({"name": None}, 422, "'name'"),
        ({"algorithm": "xgboost"}, 422, "adaboost_reg"),
        ({"algoritm": "auto"}, 422, "Did you mean 'algorithm'"),
        ({"params": {"nu": 0.5}}, 422, "'nu'"),
        ({"params": {}, "folds": 0}, 422, "folds: 0"),
        ({"wait": 60}, 422, "?wait="),
        ({"class_weight": {"Yes": -1}}, 422, "'class_weight.Yes' cannot be -1"),
        ({"rows": "a,b"}, 422, "'rows'"),
        ({"dataset": "nope"}, 404, "'nope'"),
        ({"dataset": "nope", "rows": CUSTOMERS}, 422, "both"),
        ({"dataset": None}, 422, "no table"),
    ],
)
def test_a_refusal_names_the_cause_and_stores_nothing(client, fields, status, cause):
    before = stored(client)
    assert cause in refusal(client.post("/train", json=training(**fields)), status).replace('"', "'")
    assert stored(client) == before


def test_a_missing_target_is_named(client):
    assert "'target' is required" in refusal(client.post("/train?name=a", content=as_csv(CUSTOMERS)), 422)


def test_a_retry_with_the_same_key_gives_the_same_job(client):
    def submit(rows=CUSTOMERS, **fields):
        form = {"name": name, "target": "churn", "algorithm": "adaboost", "folds": "0", **fields}
        return client.post(
            "/train", files={"file": as_csv(rows)}, data=form, headers={"Idempotency-Key": name}
        )

    name = new_name()
    first = answer(submit())
    before = stored(client)
    assert answer(submit())["id"] == first["id"]
    assert "Idempotency-Key" in refusal(submit(seed="1"), 409)
    assert "Idempotency-Key" in refusal(submit(CUSTOMERS[1:]), 409)
    assert stored(client) == before


def test_a_full_queue_and_cancelling(guarded):
    client, name = guarded.client, new_name()
    dataset = upload(client, 5000)
    running = start_job(client, name, dataset, ENDLESS)
    wait_for(lambda: answer(client.get(f"/jobs/{running}"))["state"] == "running")

    request = {"name": name, "dataset": dataset, "target": "y", **ENDLESS}
    keyed = {"json": request, "headers": {"Idempotency-Key": name}}
    timed_out = client.post("/train?wait=0.1", **keyed)
    assert (timed_out.status_code, timed_out.json()["state"]) == (202, "queued")
    queued = [timed_out.json()["id"], start_job(client, name, dataset, ENDLESS)]

    before = stored(client)
    refused = client.post("/train", json=training())
    assert "queue is full" in refusal(refused, 429)
    assert int(refused.headers["retry-after"]) > 0
    assert stored(client) == before
    assert "still needs" in refusal(client.delete(f"/datasets/{dataset}"), 409)

    for job in (*queued, running):
        assert answer(client.post(f"/jobs/{job}/cancel"))["state"] == "cancelled"
    cancelled = client.post("/train?wait=5", **keyed)
    assert "cancelled" in refusal(cancelled, 409)
    assert cancelled.json()["job"]["id"] == queued[0]
    refusal(client.get(f"/models/{name}"), 404)


@pytest.mark.parametrize("classes", [[False, True], [-1, 7], ["007", "7"], [0.5, 1.5]])
def test_labels_come_back_as_they_went_in(client, classes):
    rows = [row | {"churn": classes[row["churn"] == "Yes"]} for row in CUSTOMERS]
    prediction = predicted(client, trained(client, rows=rows)["model"], rows[:1])
    assert json.dumps([prediction["classes"], prediction["labels"]]) == json.dumps(
        [classes, [rows[0]["churn"]]]
    )


def test_a_server_that_is_stopping_answers_those_who_wait(tmp_path):
    with Api(tmp_path) as api, ThreadPoolExecutor(1) as threads:
        request = {"name": "slow", "dataset": upload(api.client, 5000), "target": "y", **ENDLESS}
        waiting = threads.submit(api.client.post, "/train?wait=600", json=request)
        wait_for(lambda: answer(api.client.get("/jobs?state=running"))["total"])
        api.stop()
        assert (waiting.result().status_code, waiting.result().json()["model"]) == (202, None)
