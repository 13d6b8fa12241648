import gzip
import json

import numpy as np
import pytest

from tests.app.customers import CUSTOMERS, FEATURES, FLIPPED, as_csv, predicted, read_csv, refusal, trained
from tests.support.training import answer

ROW = {"tenure": 3, "charges": 50.0, "plan": "basic"}
CURL = {"Content-Type": "application/x-www-form-urlencoded"}  # what `curl -d` calls any body
ARRAY = json.dumps(list(ROW.values())).encode()


def arrays(rows: list[dict], columns: list[str]) -> list[list]:
    return [[row[name] for name in columns] for row in rows]


def test_the_reply(client, churn):
    prediction = predicted(client, churn.partition("@")[0], scores=True)
    assert (prediction["model"], prediction["classes"], prediction["warnings"]) == (churn, ["No", "Yes"], [])
    probabilities, scores = np.array(prediction["probabilities"]), np.array(prediction["scores"])
    assert prediction["labels"] == [prediction["classes"][best] for best in probabilities.argmax(axis=1)]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(scores[:, 0], -scores[:, 1])
    differing = [row for row, label in enumerate(prediction["labels"]) if label != CUSTOMERS[row]["churn"]]
    assert set(differing) <= set(FLIPPED)
    assert "scores" not in predicted(client, churn)


# The sizes are those that are scored on the event loop, in a thread, and in a helper.
@pytest.mark.parametrize("count", [1, 5000, 16_000])
def test_every_form_and_size_gives_the_same_answer(client, churn, count):
    rows = (CUSTOMERS * 80)[:count]
    expected = (predicted(client, churn)["probabilities"] * 80)[:count]
    shuffled = ["plan", "customer", "charges", "tenure"]
    requests = [
        {"json": {"model": churn, "rows": rows}},
        {"json": {"model": churn, "rows": [{name.upper(): row[name] for name in shuffled} for row in rows]}},
        {"json": {"model": churn, "rows": arrays(rows, FEATURES)}},
        {"json": {"model": churn, "rows": arrays(rows, shuffled), "columns": shuffled}},
        {"json": {"rows": rows}, "params": {"model": churn}},
        {"content": json.dumps(rows), "params": {"model": churn}, "headers": CURL},
        {"content": json.dumps({"model": churn, "rows": rows}), "headers": CURL},
        {"json": rows, "params": {"model": churn}},
        {"content": "\n".join(map(json.dumps, rows)), "params": {"model": churn}},
        {"content": as_csv(rows), "params": {"model": churn}},
        {"files": {"file": as_csv(rows)}, "data": {"model": churn}},
    ]
    for request in requests:
        np.testing.assert_allclose(
            answer(client.post("/predict", **request))["probabilities"], expected, atol=1e-6
        )


def test_an_unseen_category_is_missing_with_a_warning(client, churn):
    unseen, missing = (predicted(client, churn, [ROW | {"plan": plan}]) for plan in ("gold", None))
    assert unseen["probabilities"] == missing["probabilities"]
    assert "gold" in unseen["warnings"][0]
    assert "no value" in missing["warnings"][0]


def test_no_rows_give_empty_lists(client, churn):
    prediction = predicted(client, churn, [], scores=True)
    assert prediction["labels"] == prediction["probabilities"] == prediction["scores"] == []


def test_without_folds_there_are_no_probabilities(client):
    model = trained(client, folds=0)["model"]
    assert predicted(client, model, [ROW])["probabilities"] is None
    reply = client.post("/predict", json={"model": model, "rows": [ROW]}, headers={"Accept": "text/csv"})
    assert read_csv(reply) == [{"label": "Yes"}]


def test_csv_echoes_the_id_and_keeps_the_order(client, churn):
    rows = [*CUSTOMERS[:5], ROW | {"customer": "=1+1", "churn": "", "plan": "größe\n"}]
    expected = predicted(client, churn, rows)
    for request in (
        {"content": as_csv(rows), "params": {"model": churn}},
        {"json": {"model": churn, "rows": rows}},
    ):
        reply = client.post("/predict", **request, headers={"Accept": "text/csv"})
        lines = read_csv(reply)
        assert list(lines[0]) == ["customer", "label", "probability_No", "probability_Yes"]
        assert [line["customer"] for line in lines] == [*(row["customer"] for row in rows[:5]), "'=1+1"]
        assert [line["label"] for line in lines] == expected["labels"]
        assert reply.headers["softmargin-model"] == churn
        assert "größe" in json.loads(reply.headers["softmargin-warnings"])[0]


def test_odd_column_names_work_and_do_not_clash_with_ours(client):
    names = {
        "customer": "label",
        "tenure": 'a"b',
        "charges": "distance, km",
        "plan": "größe",
        "churn": "churn",
    }
    rows = [{names[name]: value for name, value in row.items()} for row in CUSTOMERS]
    model = trained(client, rows=rows, id_column="label")["model"]
    assert predicted(client, model, rows[:1])["labels"] == [rows[0]["churn"]]
    reply = client.post(
        "/predict", params={"model": model}, content=as_csv(rows), headers={"Accept": "text/csv"}
    )
    assert list(read_csv(reply)[0].items())[:2] == [("table.label", "C-0000"), ("label", rows[0]["churn"])]


@pytest.mark.parametrize(
    ("fields", "status", "causes"),
    [
        ({"model": "nobody"}, 404, ["'nobody'"]),
        ({"model": "{name}@9"}, 404, ["no version 9"]),
        ({"model": "{name}@staging"}, 404, ["no alias 'staging'"]),
        ({"model": "a b"}, 422, ["'a b'", "NAME@VERSION"]),
        ({"rows": [{"tenure": 3, "charges": 1}]}, 422, ["plan"]),
        ({"rows": [ROW, ROW | {"tenure": "three"}]}, 422, ["tenure", "row 1", "three"]),
        ({"rows": [ROW | {"tenure": [3]}]}, 422, ["tenure", "row 0"]),
        ({"rows": [[3, 50.0, "basic"]], "model": "{name}"}, 422, ["numbered version", "@1"]),
        ({"rows": [[3, 50.0]]}, 422, ["Row 0", "3 columns"]),
        ({"rows": [[3, 50.0, "basic", 1]]}, 422, ["Row 0", "3 columns"]),
        ({"rows": [ROW, [3, 50.0, "basic"]]}, 422, ["Row 1"]),
        ({"rows": [[3, 50.0, json.loads("[" * 40 + "]" * 40)]]}, 422, ["32 levels"]),
        ({"rows": ROW}, 422, ["'rows'"]),
        ({"score": True}, 422, ["score"]),
    ],
)
@pytest.mark.parametrize("padding", [0, 2**20])  # the API process, and a helper
def test_a_refusal_names_the_cause(client, churn, fields, status, causes, padding):
    request = {"model": churn, "rows": [ROW]} | fields
    request["model"] = request["model"].format(name=churn.partition("@")[0])
    detail = refusal(client.post("/predict", content=json.dumps(request) + " " * padding), status)
    assert all(cause in detail for cause in causes), detail


@pytest.mark.parametrize(
    "file",
    [b"[%b]" % ARRAY, ARRAY + b"\n" + ARRAY, b'{"data": [%b]}' % ARRAY, gzip.compress(b"[%b]" % ARRAY)],
    ids=["JSON", "JSON Lines", "data", "gzip"],
)
def test_a_file_of_arrays_needs_a_numbered_version(client, churn, file):
    name = churn.partition("@")[0]
    assert "numbered version" in refusal(client.post(f"/predict?model={name}", content=file), 422)
    assert answer(client.post(f"/predict?model={churn}", content=file))["labels"][0] == "Yes"


def test_an_absent_column_is_refused_in_csv_as_in_json(client, churn):
    request = {"model": churn, "rows": [ROW, {"tenure": 3, "charges": 1}]}
    assert "'plan'" in refusal(client.post("/predict", json=request, headers={"Accept": "text/csv"}), 422)


@pytest.mark.parametrize("padding", [0, 2**20])
def test_the_decimal_mark_holds_for_json_rows(client, churn, padding):
    expected = predicted(client, churn, [ROW | {"tenure": 3.125}])
    request = {"model": churn, "rows": [ROW | {"tenure": "3,125"}]}
    assert predicted(client, **request) != expected
    for fields, query in (({"decimal": ","}, {}), ({}, {"decimal": ","})):
        body = json.dumps(request | fields) + " " * padding
        assert answer(client.post("/predict", content=body, params=query)) == expected


def test_a_file_needs_a_model_and_a_model_needs_rows(client, churn):
    assert "?model=" in refusal(client.post("/predict", content=as_csv(CUSTOMERS)), 422)
    assert "no table" in refusal(client.post("/predict", json={"model": churn}), 422)


def test_ids_and_other_columns_come_back_when_asked_for(client, churn):
    rows = [row | {"label": f"00{number}"} for number, row in enumerate(CUSTOMERS[:3])]
    ids, notes = [row["customer"] for row in rows], ["000", "001", "002"]
    prediction = predicted(client, churn, rows, ids=True, pass_through=["label"])
    assert (prediction["ids"], prediction["passed_through"]) == (ids, {"label": notes})
    assert predicted(client, churn, [ROW], ids=True)["ids"] is None

    query, accept = {"model": churn, "pass_through": "label"}, {"Accept": "text/csv"}
    table = read_csv(client.post("/predict", params=query, content=as_csv(rows), headers=accept))
    assert [row["table.label"] for row in table] == notes
    assert "'label'" in refusal(client.post("/predict", params=query, content=as_csv([ROW])), 422)
