import re

import pytest

from tests.app.customers import copy_of, new_name, refusal
from tests.support.training import answer


def test_every_route_refuses_an_unknown_query_parameter(client):
    paths = answer(client.get("/openapi.json"))["paths"]
    assert {"/predict", "/jobs", "/v2/models/{name}/infer"} < set(paths)
    for path, operations in paths.items():
        for method in operations:
            reply = client.request(method, re.sub(r"\{\w+\}", "1", path), params={"dry_run": "true"})
            assert (reply.status_code, "parameter 'dry_run'" in reply.text) == (422, True), (method, path)


@pytest.mark.parametrize("query", ["dry_run=true", "dry_run=", "dry_run"])
def test_a_refused_delete_deletes_nothing(client, churn, query):
    model = copy_of(client, churn, new_name())
    refusal(client.delete(f"/models/{model}?{query}"), 422)
    assert client.get(f"/models/{model}").is_success


def test_the_refusal_offers_the_nearest_name(client):
    assert "Did you mean 'state'?" in refusal(client.get("/jobs?status=failed"), 422)
