"""Refusing unknown query parameters. A route takes those that the OpenAPI document lists for it."""

from typing import Any
from urllib.parse import parse_qsl

from starlette.types import Scope

from softmargin.fields import refuse_unknown


class QueryParameters:
    def __init__(self, document: dict[str, Any]) -> None:
        self._known = {
            (method.upper(), path): [
                item["name"] for item in operation.get("parameters", []) if item["in"] == "query"
            ]
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
        }

    def check(self, scope: Scope) -> None:
        """For a request that has been routed. Pages and their files are not in the document, and take any."""
        known = self._known.get((scope["method"], scope["route"].path_format))
        if known is not None:
            given = parse_qsl(scope["query_string"].decode(errors="replace"), keep_blank_values=True)
            refuse_unknown(dict(given), known, "query parameter")
