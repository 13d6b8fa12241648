"""Tables with text, from training to each route that serves a model."""

import numpy as np
import pandas as pd
import pytest

import softmargin
from tests.app.customers import as_csv, copy_of, new_name, predicted, refusal
from tests.support.texts import CHINESE, THAI, topic_texts
from tests.support.training import answer

TEXTS, TOPICS = topic_texts(400, 3)
FLIPPED = [5, 60, 200]
SECRET = "Quixby Vandersloot"
TICKETS = [
    {"body": f"{text} {SECRET}" if row == 0 else text, "team": f"t{(topic + (row in FLIPPED)) % 3}"}
    for row, (text, topic) in enumerate(zip(TEXTS[:300], TOPICS, strict=False))
]
NEW = [{"body": text} for text in TEXTS[300:]]
NEW_TEAMS = np.array([f"t{topic}" for topic in TOPICS[300:]])


def train(client, rows=TICKETS, **fields):
    job = answer(
        client.post("/train?wait=120", json={"name": new_name(), "target": "team", "rows": rows} | fields)
    )
    assert job["state"] == "succeeded", job
    return job


@pytest.fixture(scope="module")
def tickets(client):
    return train(client)["model"]


def test_text_alone_trains_with_no_setting_and_every_form_answers_alike(client, tickets):
    model = answer(client.get(f"/models/{tickets}"))
    assert [(feature["name"], feature["type"]) for feature in model["features"]] == [("body", "text")]
    assert model["importance"] == [{"name": "body", "importance": 1}]
    expected = predicted(client, tickets, NEW)
    assert np.mean(expected["labels"] == NEW_TEAMS) > 0.95

    tensor = {"name": "body", "datatype": "BYTES", "shape": [len(NEW)], "data": TEXTS[300:]}
    inferred = answer(client.post(f"/v2/models/{tickets.split('@')[0]}/infer", json={"inputs": [tensor]}))
    assert inferred["outputs"][0]["data"] == expected["labels"]
    as_file = answer(client.post("/predict", params={"model": tickets}, content=as_csv(NEW)))
    imported = predicted(client, copy_of(client, tickets, new_name()), NEW)
    assert as_file["probabilities"] == imported["probabilities"] == expected["probabilities"]
    assert predicted(client, tickets, NEW[7:8])["probabilities"] == expected["probabilities"][7:8]


def test_suspects_come_with_their_text(client, tickets):
    suspects = answer(client.get(f"/models/{tickets}/suspects?values=true&limit=3"))["suspects"]
    assert {row["row"]: row["values"]["body"] for row in suspects} == {row: TEXTS[row] for row in FLIPPED}


def test_a_model_holds_no_text_and_knows_nothing_of_a_rare_word(client, tickets):
    file = client.get(f"/models/{tickets}/export").content.lower()
    assert not any(word.encode() in file for word in {*TEXTS[0].split(), *SECRET.lower().split()})
    assert answer(client.get(f"/models/{tickets}"))["holds_training_rows"] is False


def test_empty_and_unseen_text_score_and_an_endless_one_is_refused(client, tickets):
    reply = predicted(client, tickets, [{"body": body} for body in ("", None, "全く新しい")])
    assert reply["probabilities"] == [reply["probabilities"][0]] * 3
    too_long = client.post("/predict", json={"model": tickets, "rows": [{"body": "word " * 200_001}]})
    assert "'body'" in refusal(too_long, 413)


@pytest.mark.parametrize(
    ("algorithm", "learner"), [("adaboost_reg", "tree"), ("lp_reg", "rbf"), ("auto", "svm")]
)
def test_a_named_algorithm_or_learner_reads_text_too(client, algorithm, learner):
    model = train(client, algorithm=algorithm, learner=learner, params={"rounds": 5}, folds=2)["model"]
    expected = predicted(client, model, NEW)
    assert np.mean(expected["labels"] == NEW_TEAMS) > 0.9
    assert (
        predicted(client, copy_of(client, model, new_name()), NEW)["probabilities"]
        == expected["probabilities"]
    )


def test_a_version_that_now_needs_the_text_says_so(client):
    rows, name = [row | {"x": number % 7} for number, row in enumerate(TICKETS)], new_name()
    quick = {"name": name, "params": {"rounds": 2}, "folds": 2}
    train(client, rows, ignore=["body"], **quick)
    assert any("'body'" in warning for warning in train(client, rows, **quick)["warnings"])


@pytest.mark.parametrize("letters", [CHINESE, THAI], ids=["chinese", "thai"])
def test_the_library_learns_scripts_without_spaces(letters):
    texts, topics = topic_texts(400, 3, letters=letters, space="")
    frame = pd.DataFrame({"text": texts})
    assert (
        softmargin.Classifier(folds=2).fit(frame[:300], topics[:300]).score(frame[300:], topics[300:]) > 0.9
    )


def test_trees_combine_a_text_with_another_column():
    texts, topics = topic_texts(500, 2)
    frame = pd.DataFrame({"text": texts, "amount": np.random.default_rng(0).normal(size=500)})
    labels = topics ^ ((frame["amount"] > 0.5) & (topics == 1)) | ((frame["amount"] > 0.9) & (topics == 0))
    model = softmargin.Classifier(folds=2, params={"rounds": 30}).fit(frame[:400], labels[:400])
    assert model.score(frame[400:], labels[400:]) > 0.9
