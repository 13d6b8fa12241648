"""OpenAPI descriptions of request bodies. Routes read their own bodies, so FastAPI cannot derive these."""

from typing import Any

from app.wire.forms import NESTED_FIELDS
from app.wire.replies import BINARY, JSON

Schema = dict[str, Any]

FILE = {"schema": {"type": "string", "format": "binary"}}
TEXT = {"schema": {"type": "string"}}
_CELL = {"type": ["number", "string", "boolean", "null"]}
_ROWS = {
    "rows": {
        "description": "Objects keyed by column name, or arrays with their names in `columns`.",
        "anyOf": [
            {"type": "array", "items": {"type": "object", "additionalProperties": _CELL}},
            {"type": "array", "items": {"type": "array", "items": _CELL}},
        ],
    },
    "columns": {"type": ["array", "null"], "items": {"type": "string"}},
}


def json_body(fields: Schema, example: Schema) -> Schema:
    schema = _inlined(fields)
    return {"requestBody": {"required": True, "content": {JSON: {"schema": schema, "example": example}}}}


def file_body(fields: Schema) -> Schema:
    """A file as the body with its fields in the query, or both in a multipart form."""
    schema = _inlined(fields)
    as_text = {name: _as_text(name, field) for name, field in schema["properties"].items()}
    form = {
        "type": "object",
        "properties": {"file": FILE["schema"], **as_text},
        "required": ["file", *schema.get("required", [])],
    }
    in_query = [
        {"name": name, "in": "query", "description": field["description"], "schema": field}
        for name, field in as_text.items()
    ]
    return {
        "parameters": in_query,
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": form}, BINARY: FILE}},
    }


def table_body(fields: Schema, example: Schema, file_fields: Schema | None = None) -> Schema:
    """JSON rows, or a file: CSV, TSV, xlsx, Parquet, JSON or JSON Lines."""
    as_json = json_body(fields, example)["requestBody"]["content"]
    as_json[JSON]["schema"]["properties"] |= _ROWS
    described = file_body(file_fields or fields)
    described["requestBody"]["content"] = as_json | described["requestBody"]["content"] | {"text/csv": TEXT}
    return described


def _as_text(name: str, field: Schema) -> Schema:
    """Text has no null, and carries nested values as JSON. Swagger would send a default, so there is none."""
    description = field.get("description", "")
    if name in NESTED_FIELDS:
        return {"type": "string", "description": f"{description} As JSON text.".strip()}
    options = [option for option in field.get("anyOf", [field]) if option.get("type") != "null"]
    plain = options[0] if len(options) == 1 else {"type": "string"}
    return {key: value for key, value in plain.items() if key != "default"} | {"description": description}


def _inlined(schema: Any, definitions: Schema | None = None) -> Any:
    """The schema with each `$ref` replaced by its target, since `$defs` would not resolve inside OpenAPI."""
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    definitions = definitions or schema.get("$defs", {})
    target = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    merged = target | schema
    return {
        key: _inlined(value, definitions) for key, value in merged.items() if key not in ("$ref", "$defs")
    }
