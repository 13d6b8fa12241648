import pytest

from app.wire.replies import prefers
from softmargin.tables.names import named_apart
from tests.app.customers import CUSTOMERS, FULL_KEY, PREDICT_KEY, new_name, refusal, training
from tests.support.programs import wait_for


def test_unknown_routes_and_methods_are_problems(client):
    assert "/docs" in refusal(client.get("/nowhere"), 404)
    wrong_method = client.get("/predict")
    refusal(wrong_method, 405)
    assert wrong_method.headers["allow"] == "POST"


def test_a_reply_to_head_is_not_held_back(client):
    reply = client.head("/docs/assets/favicon.png", timeout=5)
    assert (reply.status_code, reply.content) == (200, b"")
    assert client.get("/health/live").json() == {"status": "alive"}


def test_request_ids_are_echoed_if_plain_and_else_made(client):
    def id_of(offered: str) -> str:
        return client.get("/health/live", headers={"X-Request-ID": offered}).headers["x-request-id"]

    assert id_of("trace-12.a") == "trace-12.a"
    made = {id_of(offered) for offered in ("", "<b>", "x" * 500)}
    assert len(made) == 3
    assert all(len(request_id) < 30 and "<" not in request_id for request_id in made)


def test_the_log_has_the_request_and_neither_rows_nor_keys(guarded, guarded_churn):
    request_id, row = new_name(), CUSTOMERS[0] | {"tenure": "a-private-value"}
    assert "a-private-value" in refusal(
        guarded.client.post("/predict", json={"model": guarded_churn, "rows": [row]}), 422
    )
    guarded.client.get("/jobs", params={"key": FULL_KEY}, headers={"Authorization": f"Bearer {PREDICT_KEY}"})
    guarded.client.post("/train", json=training(rows=[row]), headers={"X-Request-ID": request_id})

    [event] = wait_for(
        lambda: [event for event in guarded.events("Request") if event["request_id"] == request_id]
    )
    assert (event["method"], event["path"], event["status"]) == ("POST", "/train", 422)
    assert not any(secret in guarded.log for secret in (FULL_KEY, PREDICT_KEY, "a-private-value", "C-0000"))


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("text/csv", True),
        ("text/csv; charset=utf-8, */*;q=0.1", True),
        ("application/json;q=0.5, text/csv", True),
        ("application/json, text/csv", False),
        ("text/csv;q=0", False),
        ("*/*", False),
    ],
)
def test_csv_is_sent_only_when_it_is_preferred(accept, expected):
    assert prefers(accept, "text/csv") is expected


def test_renamed_columns_clash_with_nothing():
    assert named_apart(["label", "table.label", "x"], ["label"]) == ["table.table.label", "table.label", "x"]
