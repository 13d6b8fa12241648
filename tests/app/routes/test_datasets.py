import gzip
import json

import pytest

from tests.app.customers import CUSTOMERS, as_csv, refusal, trained
from tests.support.training import answer

JSON = {"Content-Type": "application/json"}
AS_CURL_SENDS = {"Content-Type": "application/x-www-form-urlencoded"}
ARRAYS = [list(row.values()) for row in CUSTOMERS]
FORMS = {
    "objects": {"json": {"rows": CUSTOMERS}},
    "arrays": {"json": {"rows": ARRAYS, "columns": list(CUSTOMERS[0])}},
    "indented, with a BOM": {"content": json.dumps({"rows": CUSTOMERS}, indent=1).encode("utf-8-sig")},
    "JSON by curl -d": {"content": json.dumps({"rows": CUSTOMERS}), "headers": AS_CURL_SENDS},
    "CSV by curl -d": {"content": as_csv(CUSTOMERS), "headers": AS_CURL_SENDS},
    "gzip": {"content": gzip.compress(as_csv(CUSTOMERS)), "headers": JSON},
    "a JSON file": {"json": CUSTOMERS},
    "a JSON file from pandas": {"json": {"data": ARRAYS, "columns": list(CUSTOMERS[0])}},
    "JSON Lines": {"content": "\n".join(map(json.dumps, CUSTOMERS)), "headers": JSON},
    "multipart": {"files": {"file": as_csv(CUSTOMERS)}, "data": {"sheet": ""}},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_is_read_alike(client, form):
    reply = client.post("/datasets", **FORMS[form])
    dataset = answer(reply)
    assert (reply.status_code, dataset["rows"]) == (201, len(CUSTOMERS))
    assert dataset["columns"][1:4] == [
        {"name": "tenure", "type": "number", "missing": 0},
        {"name": "charges", "type": "number", "missing": 0},
        {"name": "plan", "type": "category", "missing": 0},
    ]
    assert answer(client.get(reply.headers["location"])) == dataset


def test_options_come_from_the_query_or_the_form(client):
    for request in (
        {"content": b"a,b\nc,d\n", "params": {"header": "false"}},
        {"files": {"file": b"a,b\nc,d\n"}, "data": {"header": "false"}},
    ):
        dataset = answer(client.post("/datasets", **request))
        assert [column["name"] for column in dataset["columns"]] == ["column_1", "column_2"]


def test_lists_are_paged_and_a_deleted_dataset_is_gone(client):
    older, newer = (answer(client.post("/datasets", json={"rows": CUSTOMERS})) for _ in range(2))
    page = answer(client.get("/datasets", params={"limit": 1, "offset": 1}))
    assert page["items"] == [older]

    assert client.delete(f"/datasets/{newer['id']}").status_code == 204
    assert newer["id"] in refusal(client.get(f"/datasets/{newer['id']}"), 404)
    assert answer(client.get("/datasets"))["total"] == page["total"] - 1
    assert "limit" in refusal(client.get("/datasets?limit=0"), 422)


def test_reading_options_beside_a_stored_dataset_get_a_warning(client):
    dataset = answer(client.post("/datasets", json={"rows": CUSTOMERS}))["id"]
    assert any(
        "no effect: 'decimal'" in text for text in trained(client, dataset=dataset, decimal=",")["warnings"]
    )


def test_a_dataset_takes_the_given_name_or_else_its_files(client):
    files = {"file": ("März.csv", as_csv(CUSTOMERS))}
    requests = [{"files": files}, {"files": files, "data": {"name": "spring"}}, FORMS["objects"]]
    names = [answer(client.post("/datasets", **request))["name"] for request in requests]
    assert names == ["März.csv", "spring", None]
