"""What the OpenAPI document says of errors and keys, which the gateway handles for every route."""

from typing import Any

from app.routes.shapes import Problem
from app.server.access import Right, is_inference_protocol, right_needed
from app.server.problems import PROBLEM
from app.wire.replies import JSON

COMPONENTS = "#/components/schemas/"
INFERENCE_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
FAILURES = {
    "4XX": "400 malformed, 401 no valid key, 403 too weak a key, 404 unknown, 409 conflict, "
    "413 past a limit, 422 unusable, 429 queue full.",
    "5XX": "503 the database is unavailable, 500 a fault of the service.",
}


def add_errors_and_keys(document: dict[str, Any]) -> None:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = components["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = Problem.model_json_schema(ref_template=COMPONENTS + "{model}")
    del problem["$defs"]  # Job, which is there already
    schemas |= {"Problem": problem, "InferenceError": INFERENCE_ERROR}

    for path, operations in document["paths"].items():
        media_type, schema = (JSON, "InferenceError") if is_inference_protocol(path) else (PROBLEM, "Problem")
        content = {media_type: {"schema": {"$ref": COMPONENTS + schema}}}
        for method, operation in operations.items():
            operation["responses"].pop("422", None)
            for statuses, description in FAILURES.items():
                operation["responses"][statuses] = {"description": description, "content": content}
            if right_needed(method.upper(), path) > Right.NONE:
                operation["security"] = [{"key": []}]
