from xml.etree import ElementTree

import numpy as np
import pytest

from tests.app.customers import CUSTOMERS, FLIPPED, as_csv, predicted, read_csv, refusal, trained
from tests.support.training import answer


def test_posted_margins_are_the_label_times_the_vote(client, churn):
    rows = [*CUSTOMERS, CUSTOMERS[0] | {"churn": None}]
    posted = answer(client.post(f"/models/{churn}/margins", json={"rows": rows}))
    scores = predicted(client, churn, scores=True)["scores"]
    expected = [votes[row["churn"] == "Yes"] for votes, row in zip(scores, CUSTOMERS, strict=True)]
    np.testing.assert_allclose(posted["margins"][:-1], expected, atol=1e-6)
    assert (posted["margins"][-1], posted["rows"]) == (None, len(CUSTOMERS))


@pytest.mark.parametrize("asked", [{}, {"round": 2}])
def test_training_margins_are_those_of_the_training_table(client, churn, asked):
    stored = answer(client.get(f"/models/{churn}/margins", params=asked))
    renamed = as_csv(CUSTOMERS).replace(b"churn", b"left")
    posted = answer(
        client.post(f"/models/{churn}/margins", content=renamed, params=asked | {"target": "left"})
    )
    for figure in ("rows", "min", "mean", "error", "quantiles"):
        assert stored[figure] == pytest.approx(posted[figure], abs=1e-6)
    history = answer(client.get(f"/models/{churn}/history"))["rounds"]
    assert stored["min"] == pytest.approx(history[asked.get("round", 0) - 1]["min_margin"], abs=1e-5)


def test_validation_margins_show_the_wrong_labels(client, churn):
    margins = answer(client.get(f"/models/{churn}/margins?on=validation"))
    assert margins["error"] >= len(FLIPPED) / len(CUSTOMERS)
    assert margins["mean"] != answer(client.get(f"/models/{churn}/margins"))["mean"]


def test_margins_can_be_drawn(client, churn):
    path = f"/models/{churn}/margins?format=svg"
    for reply in (client.get(path), client.post(path, json={"rows": CUSTOMERS})):
        assert reply.headers["content-type"] == "image/svg+xml"
        assert churn in "".join(ElementTree.fromstring(reply.content).itertext())


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("round=999", "no round 999"),
        ("round=0", "'round'"),
        ("on=validation&round=1", "`round`"),
        ("rounds=2", "'rounds'"),
        ("on=test", "'on'"),
    ],
)
def test_bad_views_of_margins(client, churn, query, cause):
    assert cause in refusal(client.get(f"/models/{churn}/margins?{query}"), 422)


def test_suspects_are_the_flipped_rows(client, churn):
    suspects = answer(client.get(f"/models/{churn}/suspects?limit=3&values=true"))["suspects"]
    assert sorted(suspect["row"] for suspect in suspects) == FLIPPED
    for suspect in suspects:
        row = CUSTOMERS[suspect["row"]]
        assert (suspect["id"], suspect["label"], suspect["values"]) == (row["customer"], row["churn"], row)
        assert suspect["suggested"] != suspect["label"]


def test_suspects_rank_the_whole_table_in_json_and_csv(client, churn):
    path = f"/models/{churn}/suspects?limit=1000000000"
    suspects = answer(client.get(path))["suspects"]
    assert sorted(suspect["row"] for suspect in suspects) == list(range(len(CUSTOMERS)))
    assert answer(client.get(path + "&offset=198"))["suspects"] == suspects[198:]
    for reply in (client.get(path, headers={"Accept": "text/csv"}), client.get(path + "&format=csv")):
        lines = read_csv(reply)
        assert list(lines[0]) == ["row", "customer", "label", "suggested", "score", "margin", "influence"]
        assert [line["customer"] for line in lines] == [suspect["id"] for suspect in suspects]
    assert list(read_csv(client.get(path + "&format=csv&values=true"))[0])[-2:] == ["plan", "churn"]


def test_what_outlives_the_dataset(client):
    job = trained(client)
    model = job["model"]
    assert "id" in answer(client.get(f"/models/{model}/suspects"))["suspects"][0]
    assert client.delete(f"/datasets/{job['dataset']}").status_code == 204
    assert len(predicted(client, model)["labels"]) == answer(client.get(f"/models/{model}/margins"))["rows"]
    assert "id" not in answer(client.get(f"/models/{model}/suspects"))["suspects"][0]
    for needs_rows in ("suspects?values=true", "margins?round=1"):
        assert "deleted" in refusal(client.get(f"/models/{model}/{needs_rows}"), 409)


def test_what_needs_folds(client):
    model = trained(client, folds=0)["model"]
    for needs_folds in ("suspects", "margins?on=validation"):
        assert "folds: 0" in refusal(client.get(f"/models/{model}/{needs_folds}"), 409)
