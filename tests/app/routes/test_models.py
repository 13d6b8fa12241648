import pytest

from tests.app.customers import FEATURES, copy_of, new_name, predicted, refusal
from tests.support.training import answer


@pytest.fixture
def name(client, churn) -> str:
    """A name with three versions."""
    name = new_name()
    assert [copy_of(client, churn, name) for _ in range(3)] == [f"{name}@{number}" for number in (1, 2, 3)]
    return name


def test_what_a_model_says_of_itself(client, churn):
    model = answer(client.get(f"/models/{churn}"))
    assert (model["model"], model["algorithm"], model["learner"]) == (churn, "adaboost_reg", "tree")
    assert [feature["name"] for feature in model["features"]] == FEATURES
    assert [column["name"] for column in model["ignored"]] == ["customer"]
    assert model["metrics"]["validation"]["error"] < 0.05
    assert 0 < model["hypotheses"] <= model["params"]["rounds"]


def test_a_bare_name_is_production_or_else_the_newest(client, name):
    assert predicted(client, name)["model"] == f"{name}@3"
    for version in (1, 2):
        answer(client.put(f"/models/{name}/aliases/production", json={"version": version}))
        assert predicted(client, name)["model"] == f"{name}@{version}"
        assert predicted(client, f"{name}@production")["model"] == f"{name}@{version}"
    assert answer(client.get(f"/models/{name}"))["aliases"] == ["production"]
    assert client.delete(f"/models/{name}/aliases/production").status_code == 204
    assert predicted(client, name)["model"] == f"{name}@3"


def test_lists_show_versions_and_aliases(client, name):
    answer(client.put(f"/models/{name}/aliases/staging", json={"version": 2}))
    versions = answer(client.get(f"/models/{name}/versions"))["items"]
    assert [(item["version"], item["aliases"]) for item in versions] == [(3, []), (2, ["staging"]), (1, [])]
    [listed] = (item for item in answer(client.get("/models?limit=1000"))["items"] if item["name"] == name)
    newest = {"latest": versions[0], "served": versions[0]}
    assert listed == {"name": name, "versions": 3, "aliases": {"staging": 2}, **newest}


def test_a_deleted_version_stops_answering_and_its_number_is_not_reused(client, churn, name):
    predicted(client, f"{name}@3")
    answer(client.put(f"/models/{name}/aliases/staging", json={"version": 3}))
    assert "'staging'" in refusal(client.delete(f"/models/{name}@3"), 409)
    assert f"{name}@3" in refusal(client.delete(f"/models/{name}"), 422)

    client.delete(f"/models/{name}/aliases/staging")
    assert client.delete(f"/models/{name}@3").status_code == 204
    refusal(client.post("/predict", json={"model": f"{name}@3", "rows": []}), 404)
    assert predicted(client, name)["model"] == f"{name}@2"
    assert copy_of(client, churn, name) == f"{name}@4"


@pytest.mark.parametrize(
    ("alias", "body", "status"),
    [
        ("1st", {"version": 1}, 422),
        ("best", {"version": 9}, 404),
        ("best", {"version": "1"}, 422),
        ("best", {}, 422),
    ],
)
def test_bad_aliases(client, churn, alias, body, status):
    refusal(client.put(f"/models/{churn.partition('@')[0]}/aliases/{alias}", json=body), status)


def test_an_import_predicts_the_same_and_has_no_rows(client, churn):
    file = client.get(f"/models/{churn}/export").content
    reply = client.post("/models/import", files={"file": file}, data={"name": new_name()})
    model = reply.json()["model"]
    assert (reply.status_code, reply.headers["location"]) == (201, f"/models/{model}")
    assert predicted(client, model) == predicted(client, churn) | {"model": model}
    assert answer(client.get(f"/models/{model}/history")) == answer(client.get(f"/models/{churn}/history"))
    for report in ("margins", "suspects"):
        assert "imported" in refusal(client.get(f"/models/{model}/{report}"), 409)


def test_a_damaged_import_stores_nothing(client, churn):
    name, file = new_name(), client.get(f"/models/{churn}/export").content
    for content in (file[:-10], b"", b'{"rows": []}'):
        refusal(client.post("/models/import", params={"name": name}, content=content), 422)
    refusal(client.get(f"/models/{name}"), 404)
    assert "'name' is required" in refusal(client.post("/models/import", content=file), 422)
