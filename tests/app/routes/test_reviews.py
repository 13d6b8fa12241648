from concurrent.futures import ThreadPoolExecutor

import pytest

import softmargin
from tests.app.customers import (
    CUSTOMERS,
    FLIPPED,
    PREDICT_KEY,
    as_csv,
    copy_of,
    read_csv,
    refusal,
    trained,
)
from tests.support.training import answer

TRUTH = ["Yes" if customer["tenure"] < 20 else "No" for customer in CUSTOMERS]


@pytest.fixture
def job(client) -> dict:
    return trained(client)


@pytest.fixture
def model(job) -> str:
    return job["model"]


def review(client, model, rows):
    reviews = [{"row": row, "label": TRUTH[row]} for row in rows]
    return client.post(f"/models/{model}/reviews", json={"reviews": reviews})


def queue(client, model, limit=25) -> list[int]:
    return [row["row"] for row in answer(client.get(f"/models/{model}/reviews/next?limit={limit}"))["rows"]]


def record(client, model) -> dict[int, str | None]:
    items = answer(client.get(f"/models/{model}/reviews?limit=1000"))["items"]
    return {item["row"]: item["label"] for item in items}


def retrain(client, model, **request):
    return client.post(f"/models/{model}/retrain?wait=120", **request)


def test_the_loop_finds_the_wrong_labels_and_asks_about_no_row_twice(client, model):
    before, asked = answer(client.get(f"/models/{model}")), []
    for _ in range(2):
        asked += queue(client, model)
        totals = answer(review(client, model, asked[-25:]))
    assert (len(set(asked)), totals["reviewed"], totals["corrected"]) == (50, 50, len(FLIPPED))
    assert totals["spot_checks"] >= 14
    assert totals["estimated_noise"] < before["estimated_noise"] / 2
    suspects = answer(client.get(f"/models/{model}/suspects?limit=200"))
    assert {suspect["row"] for suspect in suspects["suspects"]} == set(range(200)) - set(asked)
    assert suspects["noise_range"] == totals["noise_range"]
    assert answer(client.get(f"/models/{model}"))["noise_range"] == before["noise_range"]

    newer = answer(client.get(f"/models/{answer(retrain(client, model))['model']}"))
    assert newer["reviews"] == {"reviewed": 50, "corrected": 3, "dropped": 0}
    assert newer["estimated_noise"] == pytest.approx(totals["estimated_noise"], abs=1e-4)
    assert (newer["comparison"]["model"], newer["comparison"]["verdict"]) == (model, "unclear")
    assert not set(queue(client, newer["model"], 200)) & set(asked)


def test_the_queue_as_a_file_can_be_filled_in_and_sent_back(client, model):
    rows = read_csv(client.get(f"/models/{model}/reviews/next?limit=4&format=csv"))
    assert {row["reviewed_label"] for row in rows} == {""}
    rows[0]["reviewed_label"], rows[1]["drop"], rows[2]["label"] = " No", "x", "Yes"
    assert answer(client.post(f"/models/{model}/reviews", content=as_csv(rows)))["stored"] == 2
    by_id = as_csv([{"customer": "C-0199", "reviewed_label": "Yes"}])
    answer(client.post(f"/models/{model}/reviews", files={"file": by_id}))
    assert record(client, model) == {int(rows[0]["row"]): "No", int(rows[1]["row"]): None, 199: "Yes"}


def test_one_bad_review_stores_none_of_the_batch(client, model):
    good = {"row": 0, "label": "No"}
    for bad, cause in [
        ({"row": 200, "label": "No"}, "no row 200"),
        ({"row": -(10**30), "label": "No"}, "no row -1"),
        ({"row": 1, "label": "Maybe"}, "'Maybe'"),
        ({"row": 1}, "either a `label` or `drop"),
        ({"row": 0, "label": "Yes"}, "disagree"),
        ({"id": "C-9", "label": "No"}, "No row has the id"),
        ({"row": 1, "id": "C-0002", "label": "No"}, "is in row 2"),
    ]:
        assert cause in refusal(client.post(f"/models/{model}/reviews", json={"reviews": [good, bad]}), 422)
    suspects = client.get(f"/models/{model}/suspects?format=csv").content
    assert "reviewed_label" in refusal(client.post(f"/models/{model}/reviews", content=suspects), 422)
    assert record(client, model) == {}


def test_reviewers_at_once_lose_nothing_and_undo_brings_a_row_back(client, model):
    first = queue(client, model)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda start: answer(review(client, model, range(start, start + 8))), range(0, 20, 5)))
    assert record(client, model) == {row: TRUTH[row] for row in range(23)}
    for row in range(23):
        assert client.delete(f"/models/{model}/reviews/{row}").status_code == 204
    refusal(client.delete(f"/models/{model}/reviews/0"), 404)
    assert queue(client, model) == first


def test_the_table_comes_back_with_only_the_reviewed_labels_changed(client, model):
    reviews = [{"row": 3, "label": TRUTH[3]}, {"row": 4, "label": TRUTH[4]}, {"row": 5, "drop": True}]
    answer(client.post(f"/models/{model}/reviews", json={"reviews": reviews}))
    wanted = [{name: str(value) for name, value in customer.items()} for customer in CUSTOMERS]
    wanted[3]["churn"] = TRUTH[3]
    del wanted[5]
    assert read_csv(client.get(f"/models/{model}/table")) == wanted
    job = answer(retrain(client, model, json={"seed": 7}))
    assert (job["request"]["seed"], job["request"]["folds"]) == (7, 2)
    assert "no label" not in " ".join(job["warnings"])
    assert answer(client.get(f"/models/{job['model']}"))["rows"] == 199


def test_the_table_writes_whole_numbers_as_they_came(client):
    rows = [
        {**customer, "charges": 84 if row % 9 else customer["charges"] + 0.01}
        for row, customer in enumerate(CUSTOMERS)
    ]
    table = read_csv(client.get(f"/models/{trained(client, rows=rows)['model']}/table"))
    assert [row["charges"] for row in table] == [str(row["charges"]) for row in rows]


def test_a_retraining_takes_another_split_and_warns_only_of_what_still_holds(client):
    rows = [{**customer, "shop": f"s{row % 40}"} for row, customer in enumerate(CUSTOMERS)]
    rows[0]["churn"], rows[1]["churn"], rows[2]["churn"] = "Noo", "Noo", None
    job = trained(client, rows=rows, group="shop")
    assert "rare" in " ".join(job["warnings"])
    answer(client.post(f"/models/{job['model']}/reviews", content=b"row,reviewed_label,drop\n0,No,\n1,,x\n"))
    job = answer(retrain(client, job["model"], json={"split": "random", "ignore": ["shop"]}))
    assert answer(client.get(f"/models/{job['model']}"))["split"]["by"] == "random"
    of_labels = [warning for warning in job["warnings"] if "leak" not in warning]
    assert of_labels == ["Left out 1 row with no label in 'churn', beginning with row 2."]


def test_reviews_follow_their_rows_into_a_newer_table(client, job, model):
    answer(review(client, model, [0, 3, 50]))
    added = [
        customer | {"customer": f"N-{row}", "charges": row} for row, customer in enumerate(CUSTOMERS[:20])
    ]
    newer = answer(retrain(client, model, content=as_csv(added + CUSTOMERS[:0:-1])))
    assert record(client, newer["model"]) == {219 - 3: TRUTH[3], 219 - 50: TRUTH[50]}
    assert "Left behind 1 review" in " ".join(newer["warnings"])
    assert "different tables" in refusal(review(client, job["name"], [1]), 409)

    renumbered = [customer | {"customer": f"C-{row:04}"} for row, customer in enumerate(CUSTOMERS[::-1])]
    assert "not name the same rows" in refusal(retrain(client, model, content=as_csv(renumbered)), 422)
    assert "target" in refusal(retrain(client, model, json={"target": "plan", "force": True}), 422)


def test_reviews_belong_to_the_table_and_go_with_its_dataset(client, job, model, churn):
    answer(review(client, model, FLIPPED))
    again = trained(client, name=job["name"])["model"]
    assert (len(record(client, again)), record(client, churn)) == (3, {})
    assert client.delete(f"/datasets/{job['dataset']}").status_code == 204
    assert record(client, again) == {}
    for path in ("reviews", "reviews/next", "table"):
        assert "deleted" in refusal(client.get(f"/models/{model}/{path}"), 409)
    assert answer(client.get(f"/models/{model}/suspects"))["total"] == 200


def test_a_model_that_knows_nothing_of_its_rows_says_so(client, churn, job):
    imported = copy_of(client, churn, job["name"])
    assert "imported" in refusal(review(client, imported, [0]), 409)
    assert "imported" in refusal(retrain(client, imported), 409)
    assert "imported" in refusal(client.get(f"/models/{imported}/table"), 409)
    unvalidated = trained(client, folds=0)["model"]
    assert "Retrain it with folds" in refusal(client.get(f"/models/{unvalidated}/reviews/next"), 409)
    assert queue(client, answer(retrain(client, unvalidated, json={"folds": 2}))["model"])


def test_reviews_need_a_full_key(guarded, guarded_churn):
    headers = {"Authorization": f"Bearer {PREDICT_KEY}"}
    for method, path in [("GET", "reviews"), ("GET", "reviews/next"), ("GET", "table"), ("POST", "retrain")]:
        refusal(guarded.client.request(method, f"/models/{guarded_churn}/{path}", headers=headers), 403)


def test_the_client_covers_the_loop(client, model):
    with softmargin.Client(str(client.base_url)) as service:
        first, second = (row.row for row in service.next_reviews(model, 2).rows)
        assert service.review(model, service.next_reviews_csv(model)).reviewed == 0
        service.review(model, {first: TRUTH[first]})
        assert service.review(model, [{"row": second, "drop": True}]).dropped == 1
        assert service.mended_table(model).count(b"\n") == 200
        service.undo_review(model, second)
        assert [review.row for review in service.reviews(service.retrain(model).model)] == [first]
