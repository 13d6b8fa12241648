import re

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from app.server.api import create_app
from app.settings import ApiSettings
from softmargin.model.file import dump_model, load_model
from tests.app.customers import FULL_KEY, PREDICT_KEY, new_name, refusal

OPEN = {"/", "/docs", "/openapi.json", "/health/live", "/health/ready", "/v2/health/live", "/v2/health/ready"}
STATIC_FOLDERS = {"/docs/assets", "/dashboard"}
FOR_PREDICT_KEYS = {("POST", "/predict"), ("GET", "/models/{ref}"), ("GET", "/metrics")}


@pytest.fixture(scope="module")
def routes(tmp_path_factory) -> list[tuple[str, str]]:
    """From the router itself, so that those hidden from OpenAPI count too."""
    router = create_app(ApiSettings(data_dir=tmp_path_factory.mktemp("unused"))).router
    found = [route for route in iter_route_contexts(router.routes) if route.path not in STATIC_FOLDERS]
    return [(method, route.path) for route in found for method in route.methods - {"HEAD"}]


def refused(guarded, routes, authorization: str | None, status: int) -> set[tuple[str, str]]:
    headers = {"Authorization": authorization} if authorization else {}
    with httpx.Client(base_url=guarded.client.base_url, headers=headers, trust_env=False) as client:
        return {
            (method, path)
            for method, path in routes
            if client.request(method, re.sub(r"\{\w+\}", "x", path)).status_code == status
        }


@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer wrong", f"Basic {FULL_KEY}", FULL_KEY])
def test_only_the_listed_routes_are_open_without_a_key(guarded, routes, authorization):
    assert len(routes) > 30
    assert refused(guarded, routes, authorization, 401) == {route for route in routes if route[1] not in OPEN}


def test_a_predict_key_opens_only_its_routes(guarded, routes):
    others = {route for route in routes if route[1] not in OPEN and not route[1].startswith("/v2")}
    assert refused(guarded, routes, f"Bearer {PREDICT_KEY}", 403) == others - FOR_PREDICT_KEYS
    assert not refused(guarded, routes, f"Bearer {PREDICT_KEY}", 401)


def test_a_predict_key_reads_no_cell_in_an_old_warning(guarded, guarded_churn):
    client, name = guarded.client, new_name()
    model = load_model(client.get(f"/models/{guarded_churn}/export").content)
    model.summary.warnings = ["Column 'tenure' holds 'ann@example.test' in row 3."]
    client.post("/models/import", params={"name": name}, content=dump_model(model)).raise_for_status()
    for key, cell in [(FULL_KEY, "'ann@example.test'"), (PREDICT_KEY, "…")]:
        reply = client.get(f"/models/{name}@1", headers={"Authorization": f"Bearer {key}"})
        assert reply.json()["warnings"] == [f"Column 'tenure' holds {cell} in row 3."]


def test_every_full_key_opens_everything(guarded, routes):
    assert not refused(guarded, routes, "bearer another-key", 401) | refused(
        guarded, routes, f"Bearer {FULL_KEY}", 403
    )


def test_a_refusal_says_how_to_send_a_key(guarded):
    reply = guarded.client.get("/models", headers={"Authorization": ""})
    assert "Authorization: Bearer" in refusal(reply, 401)
    assert reply.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000", "Origin": "http://[::1]:8000"}, 200),
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Host": "127.0.0.1.example.test"}, 403),
        ({"Origin": "https://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
    ],
)
def test_with_no_key_foreign_pages_are_refused(client, churn, guarded, headers, status):
    assert client.get("/models", headers=headers).status_code == status
    assert client.post("/predict", json={"model": churn, "rows": []}, headers=headers).status_code == status
    assert guarded.client.get("/models", headers=headers).status_code == 200
