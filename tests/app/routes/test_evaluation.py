import json

import numpy as np
import pytest
from sklearn import metrics

from tests.app.customers import CUSTOMERS, as_csv, copy_of, new_name, predicted, refusal, trained, training
from tests.support.training import answer

# Of 20 households, with some labels changed so that there are mistakes to count.
HOUSEHOLDS = [
    row | {"household": number // 10} | ({"churn": "No"} if number < 30 else {})
    for number, row in enumerate(CUSTOMERS)
]


def evaluated(client, model, rows=HOUSEHOLDS, **fields):
    return answer(client.post(f"/models/{model}/evaluate", json={"rows": rows, **fields}))


def test_evaluation_gives_scikit_learns_figures_of_the_served_answers(client, churn):
    found, served = evaluated(client, churn), predicted(client, churn, HOUSEHOLDS)
    truth, chances = [row["churn"] for row in HOUSEHOLDS], np.array(served["probabilities"])[:, 1]
    assert found["error"] == pytest.approx(1 - metrics.accuracy_score(truth, served["labels"]))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(truth, chances), abs=1e-4)
    assert found["confusion_matrix"] == metrics.confusion_matrix(truth, served["labels"]).tolist()
    assert found["error_range"][0] < found["error"] < found["error_range"][1]
    assert answer(client.post(f"/models/{churn}/evaluate", content=as_csv(HOUSEHOLDS))) == found


def test_the_range_counts_entities_if_the_model_or_the_request_names_them(client, churn):
    by_rows, by_households = evaluated(client, churn), evaluated(client, churn, group="household")
    assert np.ptp(by_households["error_range"]) > 1.5 * np.ptp(by_rows["error_range"])

    model = trained(client, rows=HOUSEHOLDS, group="household")["model"]
    described = answer(client.get(f"/models/{model}"))
    assert described["split"] == evaluated(client, model)["split"] == {"by": "group", "column": "household"}
    assert {"name": "household", "reason": "group"} in described["ignored"]
    assert evaluated(client, model, CUSTOMERS)["split"]["by"] == "random"


def test_a_comparison_tells_a_weaker_model_from_an_equal_one(client, churn):
    weaker = trained(client, ignore=["tenure"])["model"]
    pairs = [(churn, churn), (churn, weaker), (weaker, churn)]
    found = [evaluated(client, one, CUSTOMERS, against=other) for one, other in pairs]
    assert [each["comparison"]["verdict"] for each in found] == ["unclear", "better", "worse"]
    assert found[1]["comparison"]["model"] == weaker
    assert found[1]["comparison"]["difference"] == pytest.approx(found[1]["error"] - found[2]["error"])


def test_a_threshold_holds_in_every_form_and_after_an_export(client, churn):
    everyone = {"Yes": 0}
    assert set(predicted(client, churn, threshold=everyone)["labels"]) == {"Yes"}
    query = {"model": churn, "threshold": json.dumps(everyone)}
    assert set(answer(client.post("/predict", params=query, content=as_csv(CUSTOMERS)))["labels"]) == {"Yes"}

    model = copy_of(client, trained(client, threshold=everyone)["model"], new_name())
    assert set(predicted(client, model)["labels"]) == {"Yes"}
    assert predicted(client, model, threshold={"Yes": 0.5})["labels"] == predicted(client, churn)["labels"]
    assert answer(client.get(f"/models/{model}"))["metrics"]["validation"]["by_class"][1]["recall"] == 1
    inputs = [
        {"name": name, "datatype": datatype, "shape": [1], "data": [value]}
        for name, datatype, value in [
            ("tenure", "FP32", 50),
            ("charges", "FP32", 30),
            ("plan", "BYTES", "pro"),
        ]
    ]
    outputs = answer(client.post(f"/v2/models/{model.split('@')[0]}/infer", json={"inputs": inputs}))[
        "outputs"
    ]
    assert outputs[0]["data"] == ["Yes"]
    assert answer(client.get(f"/models/{model}/thresholds"))["thresholds"]


def test_the_thresholds_table_agrees_with_validation(client, churn):
    table = answer(client.get(f"/models/{churn}/thresholds", params={"label": "Yes"}))
    [at_half] = [row for row in table["thresholds"] if row["threshold"] == 0.5]
    expected = answer(client.get(f"/models/{churn}"))["metrics"]["validation"]["by_class"][1]
    assert [at_half["precision"], at_half["recall"]] == pytest.approx(
        [expected["precision"], expected["recall"]]
    )


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"group": "nobody"}, "'nobody'"),
        ({"group": "site"}, "'site' has only one value"),
        ({"time": "plan"}, "'plan' cannot be read as dates or as numbers"),
        ({"group": "plan", "time": "tenure"}, "`group` and `time`"),
        ({"group": "plan", "split": "random"}, "Choose one"),
        ({"threshold": {"Maybe": 0.5}}, "names 'Maybe'"),
        ({"threshold": {"Yes": 0.5}, "folds": 0}, "needs probabilities"),
    ],
)
def test_training_is_refused_at_once(client, fields, words):
    rows = [row | {"site": "north"} for row in CUSTOMERS]
    assert words in refusal(client.post("/train", json=training(rows=rows, **fields)), 422)


@pytest.mark.parametrize(
    ("threshold", "words"),
    [
        (0.3, "one class"),
        ({"Yes": 0.3, "No": 0.3}, "one class"),
        ({"Yes": 30}, "0 to 1"),
        ({"yep": 1}, "'yep'"),
    ],
)
def test_a_bad_threshold_is_refused(client, churn, threshold, words):
    body = {"model": churn, "rows": CUSTOMERS[:1], "threshold": threshold}
    assert words in refusal(client.post("/predict", json=body), 422)


def test_a_model_without_validation_has_no_thresholds(client):
    model = trained(client, folds=0)["model"]
    assert "Retrain" in refusal(client.get(f"/models/{model}/thresholds"), 409)
    assert evaluated(client, model)["log_loss"] is None
