from xml.etree import ElementTree

import httpx
import pytest

import softmargin
from tests.app.customers import CUSTOMERS, FEATURES, as_csv, copy_of, new_name, predicted, refusal, trained
from tests.support.programs import wait_for
from tests.support.training import answer

IN_CENTS = [{name: row[name] for name in FEATURES} | {"charges": 100 * row["charges"]} for row in CUSTOMERS]


@pytest.fixture
def name(client, churn):
    """Of a model that has served nothing."""
    return copy_of(client, churn, new_name()).partition("@")[0]


def gauge(client, name):
    lines = client.get("/metrics").text.splitlines()
    return [
        float(line.split()[1]) for line in lines if line.startswith(f'softmargin_drift{{model="{name}"}}')
    ]


def test_a_posted_table_needs_no_labels_and_is_not_counted_as_served(client, name):
    remote = softmargin.Client(str(client.base_url))
    same, changed = remote.drift(name, CUSTOMERS), remote.drift(name, as_csv(IN_CENTS))
    assert (same.rows, same.drifted, same.warnings) == (200, False, [])
    assert [(item.name, item.drifted) for item in changed.features][:2] == [
        ("charges", True),
        ("tenure", False),
    ]
    assert "`expected_error` allows" in changed.warnings[-1]
    nothing = remote.drift(name, hours=1)
    assert (nothing.rows, nothing.drifted, nothing.expected_error, nothing.votes) == (0, False, None, None)
    for table, curves in ((IN_CENTS, 2), (None, 1)):
        assert len(ElementTree.fromstring(remote.drift_svg(name, table)).findall("{*}polyline")) == curves


def test_rows_served_by_every_road_give_the_report_of_the_same_rows_posted(client, name):
    for row in IN_CENTS[:20]:
        predicted(client, name, [row])
    predicted(client, name, IN_CENTS[20:100])
    answer(client.post("/predict", params={"model": name}, content=as_csv(IN_CENTS[100:199])))
    inputs = [
        {"name": key, "datatype": "BYTES" if key == "plan" else "FP64", "shape": [1], "data": [value]}
        for key, value in IN_CENTS[199].items()
    ]
    answer(client.post(f"/v2/models/{name}/infer", json={"inputs": inputs}))
    refusal(client.post("/predict", json={"model": name, "rows": [{"tenure": 1}]}), 422)

    served = answer(client.get(f"/models/{name}/drift"))
    posted = answer(client.post(f"/models/{name}/drift", json={"rows": IN_CENTS}))
    assert (served["rows"], served["drifted"], served["hours"]) == (200, True, 24)
    assert (served["features"], served["votes"]) == (posted["features"], posted["votes"])
    assert served["expected_error"] == pytest.approx(posted["expected_error"])
    assert gauge(client, name) == [served["features"][0]["distance"]]
    assert client.delete(f"/models/{name}@1").is_success
    assert gauge(client, name) == []


def test_two_processes_count_every_row_once(guarded, guarded_churn):
    client = guarded.client
    name = copy_of(client, guarded_churn, new_name()).partition("@")[0]
    for first in range(0, 200, 10):
        with httpx.Client(
            base_url=client.base_url, headers=client.headers, trust_env=False, verify=False
        ) as anew:
            predicted(anew, name, CUSTOMERS[first : first + 10])
    wait_for(lambda: answer(client.get(f"/models/{name}/drift"))["rows"] == 200)
    assert gauge(client, name) == [0]


def test_a_model_without_validation_has_a_verdict_and_no_expected_error(client):
    report = answer(
        client.post(f"/models/{trained(client, folds=0)['model']}/drift", json={"rows": IN_CENTS})
    )
    assert (report["drifted"], report["expected_error"], report["validation_votes"]) == (True, None, None)


def test_bad_requests_name_their_cause(client, churn):
    assert "hours" in refusal(client.get(f"/models/{churn}/drift?hours=0"), 422)
    assert "charges" in refusal(client.post(f"/models/{churn}/drift", json={"rows": [{"tenure": 1}]}), 422)
