"""The outermost ASGI application: request ids, access, errors, metrics and the request log.

It calls the routes of predictions directly, because FastAPI's router alone would cost more than they do.
Such a route takes the request, the service and its path parameters, and returns a `Reply`.
"""

import itertools
import logging
import re
import secrets
from collections.abc import Sequence
from time import perf_counter

from fastapi import FastAPI, Request
from fastapi.routing import APIRoute
from starlette.routing import BaseRoute
from starlette.types import Message, Receive, Scope, Send

from app.server.access import Access, Right
from app.server.problems import problem_reply
from app.server.protocol import SEND_AT_ONCE
from app.state.presence import client_messages
from app.state.service import Service
from app.wire.replies import Reply
from app.wire.upload import Headers
from softmargin.errors import SoftmarginError
from worker.logs import log_context

OFFERED_ID = re.compile(rb"[\w.:=/+-]{1,128}")
# Their successes are many and all alike, and a line would cost more than the request. Metrics count them.
QUIET_ROUTES = ("/predict", "/infer", "/metrics", "/live", "/ready")
NO_ROUTE = "none"

logger = logging.getLogger("softmargin.requests")


class Gateway:
    def __init__(self, router: FastAPI, service: Service, direct: Sequence[BaseRoute]) -> None:
        self.router = router
        self.service = service
        self._direct = [route for route in direct if isinstance(route, APIRoute)]
        settings = service.settings
        self._access = Access(full_keys=settings.api_keys, predict_keys=settings.predict_keys)
        self._id_prefix = secrets.token_hex(6).encode()
        self._serials = itertools.count(1)
        self._log_everything = settings.log_level == "debug"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.router(scope, receive, send)
            return
        started = perf_counter()
        method, path, headers = scope["method"], scope["path"], dict(scope["headers"])
        request_id = self._request_id(headers)
        failure = reply = None
        client_messages.set(receive)
        try:
            right = self._access.check(method, path, headers)
            for direct in self._direct:
                if (match := direct.path_regex.match(path)) and method in (direct.methods or ()):
                    scope["route"] = direct
                    if scope["query_string"]:
                        self.router.state.query_parameters.check(scope)
                    reply = await direct.endpoint(Request(scope, receive), self.service, **match.groupdict())
                    break
            else:
                scope["may_read_cells"] = right is Right.FULL
                status = await self._route(scope, receive, send, request_id)
        except Exception as error:
            failure, reply = error, problem_reply(error, path, request_id.decode())

        if reply is not None:
            status = reply.status
            send_at_once = scope["state"].get(SEND_AT_ONCE)
            if not (send_at_once and send_at_once(reply, request_id)):
                await _send(reply, send, request_id)

        seconds = perf_counter() - started
        route = getattr(scope.get("route"), "path", NO_ROUTE)
        self.service.metrics.count_request(method, route, status, seconds)
        if status != 200 or self._log_everything or not route.endswith(QUIET_ROUTES):
            _log(scope, request_id, status, seconds, failure)

    def _request_id(self, headers: Headers) -> bytes:
        offered = headers.get(b"x-request-id")
        if offered and OFFERED_ID.fullmatch(offered):
            return offered
        return b"%b-%d" % (self._id_prefix, next(self._serials))

    async def _route(self, scope: Scope, receive: Receive, send: Send, request_id: bytes) -> int:
        status = 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = [(b"x-request-id", request_id), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *ours]
            await send(message)

        with log_context(request_id=request_id.decode()):
            await self.router(scope, receive, send_with_id)
        return status


async def _send(reply: Reply, send: Send, request_id: bytes) -> None:
    head = [
        (b"content-type", reply.media_type.encode()),
        (b"content-length", b"%d" % len(reply.body)),
        (b"x-request-id", request_id),
        *((name.encode(), value.encode()) for name, value in reply.headers),
    ]
    await send({"type": "http.response.start", "status": reply.status, "headers": head})
    await send({"type": "http.response.body", "body": reply.body})


def _log(scope: Scope, request_id: bytes, status: int, seconds: float, failure: Exception | None) -> None:
    """The query and the text of an error are left out, because they may quote a row or a key."""
    fields = {
        "request_id": request_id.decode(),
        "method": scope["method"],
        "path": scope["path"][:200],
        "status": status,
        "ms": round(seconds * 1000, 2),
    }
    if failure is not None:
        fields["error"] = type(failure).__name__
    if status == 500 and not isinstance(failure, SoftmarginError):
        logger.error("Request failed", extra=fields, exc_info=failure)
    else:
        logger.info("Request", extra=fields)
