"""A row's answer, or its refusal, does not depend on the form or the size of the request that carries it."""

import gzip
import json
import random

import pytest

from tests.app.customers import CUSTOMERS, FEATURES, as_csv, predicted

NUMBERS = [3, 47, 12.5, -1, 0, 1e-9, 1e30, 1e39, 2**70, None, True, "41", " 7 ", "1e1", "", "n/a", "three"]
PLANS = ["basic", "pro", " plus ", "PRO", "gold", "größe", "]]", '"rows": [{}]', "", None, 7]
PADDING = " " * 2**21  # enough to send a request to a helper


def forms(model, rows):
    """Every way to ask /predict and /v2 about these rows."""
    shuffled = ["plan", "customer", "charges", "tenure"]
    arrays = [[row[name] for name in shuffled] for row in rows]
    exact = [[row[name] for name in FEATURES] for row in rows]
    inputs = [
        {"name": name, "datatype": "BYTES", "shape": [len(rows)], "data": [row[name] for row in rows]}
        for name in shuffled
    ]
    tensor = {"name": "x", "datatype": "BYTES", "shape": [len(rows), len(FEATURES)], "data": exact}
    infer = "/v2/models/{}/versions/{}/infer".format(*model.split("@"))
    query = f"/predict?model={model}"
    return {
        "objects": ("/predict", {"json": {"model": model, "rows": rows}}),
        "indented": ("/predict", {"content": json.dumps({"rows": rows, "model": model}, indent=1)}),
        "padded": ("/predict", {"content": json.dumps({"model": model, "rows": rows}) + PADDING}),
        "respelled": (query, {"json": {"rows": [{key.upper(): row[key] for key in row} for row in rows]}}),
        "arrays": ("/predict", {"json": {"model": model, "rows": exact}}),
        "columns": ("/predict", {"json": {"model": model, "rows": arrays, "columns": shuffled}}),
        "JSON file": (query, {"json": rows}),
        "CSV": (query, {"content": as_csv(rows)}),
        "gzip": (query, {"content": gzip.compress(as_csv(rows))}),
        "form": ("/predict", {"files": {"file": as_csv(rows)}, "data": {"model": model}}),
        "inputs": (infer, {"json": {"inputs": inputs}}),
        "tensor": (infer, {"json": {"inputs": [tensor]}}),
    }


def outcome(reply, position):
    """The row's label and probabilities, or the status and the column of a refusal."""
    if reply.is_error:
        return reply.status_code, [name for name in FEATURES if f"'{name}'" in reply.text]
    answer = reply.json()
    if "outputs" not in answer:
        return answer["labels"][position], *answer["probabilities"][position]
    labels, probabilities = (output["data"] for output in answer["outputs"])
    return labels[position], *probabilities[2 * position : 2 * position + 2]


@pytest.mark.parametrize("seed", range(len(NUMBERS)))
def test_a_row_gets_the_same_answer_or_refusal_in_any_request(client, churn, seed):
    draw = random.Random(seed)
    row = draw.choice(CUSTOMERS) | {
        draw.choice(FEATURES[:2]): NUMBERS[seed],
        "plan": PLANS[seed % len(PLANS)],
    }
    expected = outcome(client.post("/predict", json={"model": churn, "rows": [row]}), 0)
    for others in (0, 3000 if seed % 8 == 0 else draw.randint(1, 50)):
        rows, position = draw.choices(CUSTOMERS, k=others), draw.randint(0, others)
        rows.insert(position, row)
        for form, (path, request) in forms(churn, rows).items():
            found = outcome(client.post(path, **request), position)
            assert found == (expected if expected[0] == 422 else pytest.approx(expected)), (form, others, row)


@pytest.mark.parametrize(
    ("scores", "status"), [(True, 200), ("true", 200), (1, 200), ("maybe", 422), (None, 422)]
)
def test_a_field_is_valid_or_not_whatever_the_size(client, churn, scores, status):
    replies = [
        client.post(
            "/predict", content=json.dumps({"model": churn, "rows": rows, "scores": scores}) + padding
        )
        for rows, padding in ((CUSTOMERS[:1], ""), (CUSTOMERS, ""), (CUSTOMERS[:1], PADDING))
    ]
    assert {reply.status_code for reply in replies} == {status}
    assert len({str(reply.json().get("detail") or reply.json()["scores"][0]) for reply in replies}) == 1


@pytest.mark.parametrize(
    "body",
    [
        '{"model": MODEL, "rows": [ROW], "rows": [ROW, ROW]}',
        '{"model": MODEL, "rows": [ROW], "rows": []}',
        '{"model": MODEL, "rows": [ROW], "scores": true, "rows": [ROW]}',
        '{"model": "nobody", "rows": [ROW], "model": MODEL, "rows": [ROW]}',
        '{"model": "nobody", "rows": [ROW, ] ROW]}',
        '{"model": MODEL, "rows": [ROW], "extra": [ROW]}',
        '{"model": MODEL, "rows": [ROW]}\n{"model": MODEL, "rows": [ROW]}',
        '{"model": MODEL, "sheet": {"rows": [ROW]}}',
    ],
)
def test_a_body_that_resembles_the_usual_one_is_not_taken_for_it(client, churn, body):
    body = body.replace("MODEL", json.dumps(churn)).replace("ROW", json.dumps(CUSTOMERS[0]))
    small, large = (client.post("/predict", content=body + padding).json() for padding in ("", PADDING))
    assert small | {"request_id": ""} == large | {"request_id": ""}


def test_an_ignored_column_may_hold_anything_beside_any_other_row(client, churn):
    deep = CUSTOMERS[0] | {"notes": json.loads("[" * 40 + "]" * 40)}
    respelled = {name.upper(): cell for name, cell in CUSTOMERS[1].items()}
    assert predicted(client, churn, [deep, respelled]) == predicted(client, churn, CUSTOMERS[:2])


def test_posted_margins_are_the_votes_of_predict(client, churn):
    margins = client.post(f"/models/{churn}/margins", content=as_csv(CUSTOMERS)).json()["margins"]
    votes = predicted(client, churn, scores=True)["scores"]
    assert margins == [vote[row["churn"] == "Yes"] for vote, row in zip(votes, CUSTOMERS, strict=True)]
