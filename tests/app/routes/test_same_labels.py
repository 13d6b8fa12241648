"""Versions that were trained on the same rows are judged on the same labels."""

import pytest

from tests.app.customers import CUSTOMERS, new_name, trained
from tests.support.training import answer


def test_labels_that_are_easy_to_learn_do_not_flatter_a_version(client):
    name = new_name()
    # Every label follows the plan, which has nothing to do with the truth. The rows are reordered, and fewer.
    easy = [row | {"churn": "Yes" if row["plan"] == "pro" else "No"} for row in CUSTOMERS[:9:-1]]
    others = [row | {"charges": row["charges"] + 0.25} for row in CUSTOMERS]
    for rows in CUSTOMERS, easy, others:
        trained(client, name=name, rows=rows)
    own = [answer(client.get(f"/models/{name}@{at}"))["metrics"]["validation"]["error"] for at in (1, 2, 3)]
    assert own[1] < own[0]

    found = answer(client.get(f"/models/{name}@2/comparison"))
    assert (found["labels_of"], found["rows"]) == (f"{name}@1", len(easy))
    first, second = found["versions"]
    changed = sum(a["churn"] != b["churn"] for a, b in zip(easy, CUSTOMERS[:9:-1], strict=True))
    assert (second["error"], second["verdict"]) == (pytest.approx(changed / len(easy)), "worse")
    assert second["difference"] == pytest.approx(second["error"] - first["error"])

    [alone] = answer(client.get(f"/models/{name}@3/comparison"))["versions"]
    assert (alone["model"], alone["error"]) == (f"{name}@3", pytest.approx(own[2]))
