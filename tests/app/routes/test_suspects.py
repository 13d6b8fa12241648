"""The noise model as a caller sees it, where one class is confused and one labeller is careless."""

from collections import Counter

import numpy as np
import pytest

from softmargin import Classifier, Client
from tests.app.customers import new_name, refusal
from tests.support.training import QUICK, answer

CLASSES = np.array(["bill", "other", "refund"])
PEOPLE = np.array(["ann-marker", "bo", "cy", None])


def tickets(rows=1500):
    random = np.random.default_rng(0)
    true, who = random.integers(3, size=rows), random.integers(4, size=rows)
    given = np.where((true == 2) & (random.random(rows) < 0.3), 0, true)
    given = np.where((who == 0) & (random.random(rows) < 0.6), random.integers(3, size=rows), given)
    x, y = (random.normal(size=(2, rows)) + 5 * np.eye(3)[:2, true]).round(2).tolist()
    columns = {"x": x, "y": y, "Annotator ID": PEOPLE[who].tolist(), "kind": CLASSES[given].tolist()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], CLASSES[
        true
    ]


ROWS, TRUE = tickets()
WRONG = np.array([row["kind"] for row in ROWS]) != TRUE


def train(client, **fields):
    body = {"name": new_name(), "target": "kind", "rows": ROWS, **QUICK, **fields}
    return client.post("/train?wait=120", json=body)


@pytest.fixture(scope="module")
def job(client):
    return answer(train(client))


def suspects(client, job, **options):
    return answer(client.get(f"/models/{job['model']}/suspects", params={"limit": len(ROWS), **options}))


def test_the_estimate_the_confusion_and_the_careless_labeller_are_found(client, job):
    found, model = suspects(client, job), answer(client.get(f"/models/{job['model']}"))
    low, high = found["noise_range"]
    assert low < WRONG.mean() < high < low + 0.1
    assert (model["noise_range"], model["labeller"]) == (found["noise_range"], "Annotator ID")
    assert found["estimated_noise"] == pytest.approx(WRONG.mean(), abs=0.02)

    changes = Counter(
        (row["label"], row["suggested"]) for row in found["suspects"] if row["label"] != row["suggested"]
    )
    assert {(pair["label"], pair["suggested"]): pair["rows"] for pair in found["confusions"]} == changes
    assert (found["confusions"][0]["label"], found["confusions"][0]["suggested"]) == ("bill", "refund")

    assert found["labellers"][0]["name"] == "ann-marker"
    for labeller in found["labellers"]:
        theirs = [row["Annotator ID"] == labeller["name"] for row in ROWS]
        assert labeller["rows"] == sum(theirs)
        assert labeller["estimated_noise"] == pytest.approx(WRONG[theirs].mean(), abs=0.03)


def test_copying_the_suggestions_mends_the_table(client, job):
    assert np.mean([row["suggested"] == TRUE[row["row"]] for row in suspects(client, job)["suspects"]]) > 0.97


def test_probabilities_are_of_the_true_class_and_need_no_labeller(client, job):
    reply = answer(client.post("/predict", json={"model": job["model"], "rows": [{"x": -0.5, "y": -0.5}]}))
    assert (reply["labels"], reply["warnings"]) == (["refund"], [])
    assert reply["probabilities"][0][2] > 0.9  # though little over half of such rows have that label
    assert b"marker" not in client.get(f"/models/{job['model']}/export").content


def test_filters_keep_the_order_and_count_what_passes(client, job):
    everything = suspects(client, job)["suspects"]
    expected = [row for row in everything if row["label"] == "bill" and row["score"] >= 0.5]
    page = suspects(client, job, label="bill", min_score=0.5, limit=10, offset=5)
    assert (page["suspects"], page["total"]) == (expected[5:15], len(expected))
    assert suspects(client, job, min_score=1, label="other")["suspects"] == []
    assert "the classes are" in refusal(client.get(f"/models/{job['model']}/suspects?label=bills"), 422)
    refusal(client.get(f"/models/{job['model']}/suspects?min_score=1.5"), 422)


def test_the_library_and_the_client_say_the_same(service, job):
    served = Client(service.url).suspects(job["model"], label="bill", min_score=0.9, limit=len(ROWS))
    with pytest.warns(UserWarning, match="who gave each label"):
        model = Classifier(**QUICK).fit({name: [row[name] for row in ROWS] for name in ROWS[0]}, "kind")
    assert list(model.noise_range_) == pytest.approx(served.noise_range)
    assert model.confusions().to_dicts() == served.confusions
    assert model.labellers()["name"].to_list() == [labeller.name for labeller in served.labellers]
    assert model.suspects(label="bill", min_score=0.9)["row"].to_list() == [
        row.row for row in served.suspects
    ]


def test_a_labeller_is_named_kept_or_refused(client):
    kept = answer(train(client, keep=["Annotator ID"]))
    assert suspects(client, kept)["labellers"] == []
    assert "both `target` and `labeller`" in refusal(train(client, labeller="kind"), 422)
    assert "`labeller`" in refusal(train(client, labeller="nobody"), 422)


def test_names_go_with_the_dataset(client):
    job = answer(train(client, labeller="Annotator ID"))
    client.delete(f"/datasets/{job['dataset']}").raise_for_status()
    assert [labeller["name"] for labeller in suspects(client, job)["labellers"]] == [None] * 4
