import pandas as pd
import pytest

import softmargin
from tests.app.customers import CUSTOMERS, FEATURES, as_csv, copy_of, new_name, predicted, read_csv, trained
from tests.support.texts import topic_texts
from tests.support.training import answer


def test_each_explanation_adds_up_to_the_vote_of_the_label_that_was_served(client, churn):
    found = predicted(client, churn, explain=True, threshold={"Yes": 0})
    assert len(found["explanations"]) == len(CUSTOMERS)
    for explanation, (_, vote) in zip(found["explanations"], found["scores"], strict=True):
        assert (explanation["label"], list(explanation["contributions"])) == ("Yes", FEATURES)
        assert explanation["baseline"] + sum(explanation["contributions"].values()) == pytest.approx(vote)
    sizes = pd.DataFrame([item["contributions"] for item in found["explanations"]]).abs().mean()
    assert sizes.idxmax() == "tenure"
    assert "explanations" not in predicted(client, churn)
    assert predicted(client, churn, [], explain=True)["explanations"] == []


def test_a_file_an_imported_copy_and_the_library_give_the_same_reasons(client, tmp_path):
    texts, topics = topic_texts(150, 3)
    rows = [{"body": text, "size": row % 7, "churn": f"t{topics[row]}"} for row, text in enumerate(texts)]
    model = trained(client, rows=rows)["model"]
    sent = [{"body": row["body"].title(), "size": row["size"]} for row in rows[:5]] + [
        {"body": None, "size": 1}
    ]
    expected = predicted(client, model, sent, explain=True)["explanations"]
    assert {item["word"] for item in expected[0]["words"]["body"]} == set(sent[0]["body"].split())
    assert expected[-1]["words"] == {"body": []}

    remote = softmargin.Client(str(client.base_url))
    assert (
        remote.predict(copy_of(client, model, new_name()), as_csv(sent), explain=True).explanations
        == expected
    )
    arrays = [list(row.values()) for row in sent]
    assert predicted(client, model, arrays, explain=True)["explanations"] == expected

    query, accept = {"model": model, "explain": True}, {"accept": "text/csv"}
    table = read_csv(client.post("/predict", params=query, content=as_csv(sent), headers=accept))
    (tmp_path / "model").write_bytes(client.get(f"/models/{model}/export").content)
    frame = softmargin.load(tmp_path / "model").explain(pd.DataFrame(sent))
    for line, own, reasons in zip(table, frame.to_dicts(), expected, strict=True):
        assert (
            float(line["contribution_body"]) == own["contribution_body"] == reasons["contributions"]["body"]
        )
        for_label = [item["word"] for item in reasons["words"]["body"] if item["weight"] > 0]
        assert line["words_body"].split() == own["words_body"].split() == for_label
    assert answer(client.get(f"/models/{model}/drift"))["rows"] == 3 * len(sent)
