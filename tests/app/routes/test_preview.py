"""What can be learnt of a table before training, and of a model's inputs after it."""

from tests.app.customers import CUSTOMERS, as_csv, copy_of, new_name, trained
from tests.support.training import QUICK, answer


def test_the_preview_leaves_out_what_training_leaves_out(client):
    rows = [row | {"site": "x" * 200, "annotator": "ab"[at % 2]} for at, row in enumerate(CUSTOMERS)]
    dataset = answer(client.post("/datasets", content=as_csv(rows)))["id"]
    preview = answer(client.get(f"/datasets/{dataset}/preview"))
    values = {column["name"]: column["values"] for column in preview["columns"]}
    assert (values["customer"][0], sorted(values["churn"])) == ("C-0000", ["No", "Yes"])
    assert values["site"] == ["x" * 80 + "…"]

    model = answer(client.get(f"/models/{trained(client, dataset=dataset)['model']}"))
    left_out = [(column["name"], column["left_out"]) for column in preview["columns"] if column["left_out"]]
    assert left_out == [(column["name"], column["reason"]) for column in model["ignored"]]
    assert len(left_out) == 3
    assert model["request"] == {"target": "churn", **QUICK}
    assert answer(client.get(f"/datasets/{dataset}"))["models"] == [model["model"]]


def test_categories_come_from_the_model_alone(client, churn):
    categories = answer(client.get(f"/models/{copy_of(client, churn, new_name())}/categories"))
    assert {name: sorted(values) for name, values in categories.items()} == {"plan": ["basic", "plus", "pro"]}
