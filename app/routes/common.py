"""Parameters and conversions that several routes share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Path, Query, Request, Response

from app.routes.shapes import Page
from app.state.service import Service
from app.wire.replies import Reply
from app.wire.upload import Upload, receive_upload

Item = TypeVar("Item")

Ref = Annotated[str, Path(description="NAME, NAME@VERSION or NAME@ALIAS", examples=["example"])]
Name = Annotated[str, Path(examples=["example"])]
Wait = Annotated[float, Query(ge=0, le=600, description="Seconds to hold the answer for the job to end.")]


@dataclass(frozen=True)
class _Paging:
    limit: int
    offset: int

    def of(self, items: Iterable[Item], total: int) -> Page[Item]:
        return Page(items=list(items), total=total, limit=self.limit, offset=self.offset)


async def _paging(
    limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Annotated[int, Query(ge=0, lt=2**53)] = 0
) -> _Paging:
    return _Paging(limit, offset)


Paging = Annotated[_Paging, Depends(_paging)]


async def upload_of(request: Request, service: Service) -> Upload:
    headers, query = dict(request.scope["headers"]), request.scope["query_string"]
    return await receive_upload(headers, query, request.receive, service.settings.limits.bytes)


def respond(reply: Reply) -> Response:
    return Response(reply.body, reply.status, dict(reply.headers), reply.media_type)
