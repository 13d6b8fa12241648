"""The one place where an error becomes a status and a body."""

from http import HTTPStatus
from typing import Any

import msgspec
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from app.server.access import is_inference_protocol
from app.wire.replies import JSON, Reply
from softmargin.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    JobCancelledError,
    JobConflictError,
    JobRefusedError,
    MalformedInputError,
    NotFoundError,
    QueueFullError,
    SoftmarginError,
    TooLargeError,
    UnauthenticatedError,
    UnavailableError,
    UnfinishedJobError,
)
from softmargin.fields import describe_faults
from store.database import DatabaseUnavailableError

PROBLEM = "application/problem+json"

STATUSES: dict[type, int] = {
    MalformedInputError: 400,
    UnauthenticatedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    JobCancelledError: 409,
    JobConflictError: 409,
    TooLargeError: 413,
    InvalidInputError: 422,
    JobRefusedError: 422,
    QueueFullError: 429,
    UnavailableError: 503,
    DatabaseUnavailableError: 503,
    Exception: 500,
}
HEADERS = {
    401: {"www-authenticate": "Bearer"},
    429: {"retry-after": "10"},
    503: {"retry-after": "2"},
}
ROUTING_ADVICE = {
    404: "There is no such route. /docs lists them all.",
    405: "This route does not take that method. /docs lists those that it does.",
}


def problem_reply(error: Exception, path: str, request_id: str) -> Reply:
    """An RFC 9457 problem or, under /v2, the error object of that protocol."""
    status, detail = _explain(error, request_id)
    headers = HEADERS.get(status, {}) | dict(getattr(error, "headers", None) or {})
    detail = detail.encode(errors="replace").decode()  # it may quote half of a surrogate pair
    if is_inference_protocol(path):
        return Reply(msgspec.json.encode({"error": detail}), JSON, status, tuple(headers.items()))
    problem: dict[str, Any] = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "request_id": request_id,
    }
    if isinstance(error, UnfinishedJobError):
        problem["job"] = error.job
    return Reply(msgspec.json.encode(problem), PROBLEM, status, tuple(headers.items()))


def _explain(error: Exception, request_id: str) -> tuple[int, str]:
    if isinstance(error, SoftmarginError):
        return next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES), str(error)
    if isinstance(error, RequestValidationError):
        # The first step of a location only says "query", "path" or "header".
        return 422, describe_faults([fault | {"loc": fault["loc"][1:]} for fault in error.errors()])
    if isinstance(error, HTTPException):
        return error.status_code, ROUTING_ADVICE.get(error.status_code, error.detail)
    return 500, f"The service failed. Its log has the details, under the request id {request_id}."
