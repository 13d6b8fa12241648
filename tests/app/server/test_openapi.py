import re
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from tests.app.customers import FULL_KEY
from tests.support.training import answer

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture(scope="module")
def example_replies(guarded) -> list[tuple[dict, object]]:
    """Each operation that has examples for all it needs, in the document's order, with its reply."""
    replies = []
    for path, operations in answer(guarded.client.get("/openapi.json"))["paths"].items():
        for method, operation in operations.items():
            parameters = [
                parameter for parameter in operation.get("parameters", []) if parameter["in"] == "path"
            ]
            values = {item["name"]: item["schema"].get("examples", [None])[0] for item in parameters}
            body = (
                operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
            )
            if None in values.values() or (body is None and "requestBody" in operation):
                continue
            query = {"wait": 60} if path == "/train" else {}
            replies.append(
                (operation, guarded.client.request(method, path.format(**values), json=body, params=query))
            )
    return replies


def test_the_examples_work_and_their_replies_fit_the_schema(guarded, example_replies):
    components = answer(guarded.client.get("/openapi.json"))["components"]
    assert len(example_replies) > 25
    for operation, reply in example_replies:
        assert reply.is_success, (operation["operationId"], reply.text)
        if reply.headers.get("content-type") == "application/json" and reply.content:
            schema = operation["responses"][str(reply.status_code)]["content"]["application/json"]["schema"]
            jsonschema_rs.validate(schema | {"components": components}, reply.json())


def test_the_docs_page_loads_only_its_own_assets(client):
    assets = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert len(assets) == 3
    assert all(asset.startswith("/docs/assets/") and client.get(asset).is_success for asset in assets)


@pytest.mark.usefixtures("example_replies")  # so that the examples name a model that exists
def test_schemathesis_finds_no_500_and_no_reply_outside_the_schema(guarded, tmp_path):
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0\n')
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{guarded.client.base_url}/openapi.json"),
        *(
            "--header",
            f"Authorization: Bearer {FULL_KEY}",
            "--checks",
            CHECKS,
            "--phases",
            "examples,fuzzing",
        ),
        *(
            "--seed",
            "0",
            "--max-examples",
            "12",
            "--generation-database",
            "none",
            "--suppress-health-check",
            "all",
        ),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
