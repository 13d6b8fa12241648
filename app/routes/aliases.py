from datetime import datetime
from typing import Annotated

import msgspec
from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel, Field

from app.operations.uploads import FORCE
from app.routes import examples
from app.routes.bodies import json_body
from app.routes.common import Name, Paging, upload_of
from app.routes.shapes import Page, Record, Reference
from app.state.service import TheService
from app.wire.json_body import decode_json
from app.wire.references import check_alias
from app.wire.upload import beginning
from store import aliases

router = APIRouter()

AliasName = Annotated[str, Path(examples=["production"])]
Force = Annotated[bool, Query(description=FORCE)]


class AliasFields(msgspec.Struct, forbid_unknown_fields=True):
    version: Annotated[int, msgspec.Meta(ge=1)]
    force: Annotated[bool, msgspec.Meta(description=FORCE)] = False


class Alias(BaseModel):
    name: str
    alias: str
    version: int
    model: Reference
    previous: int | None = Field(description="The version that it pointed at before; null if it is new.")
    warnings: list[str]


class Promotion(Record):
    alias: str
    version: int | None = Field(description="Null where the alias was deleted.")
    previous: int | None = Field(description="Null where the alias was made.")
    at: datetime


_ALIAS_FIELDS = msgspec.json.Decoder(AliasFields)


@router.put(
    "/models/{name}/aliases/{alias}",
    openapi_extra=json_body(msgspec.json.schema(AliasFields), examples.ALIAS),
)
async def set_alias(
    name: Name, alias: AliasName, request: Request, service: TheService, force: Force = False
) -> Alias:
    """Promotes or rolls back. This process follows at once, and every other within a second."""
    with await upload_of(request, service) as upload:
        fields = decode_json(beginning(upload.body), _ALIAS_FIELDS, service.settings.limits)
    version, force = fields.version, force or fields.force
    move = await service.queries.call(aliases.set_alias, name, check_alias(alias), version, force=force)
    await service.queries.refresh()
    return Alias(name=name, alias=alias, version=version, model=f"{name}@{version}", **vars(move))


@router.delete("/models/{name}/aliases/{alias}", status_code=204)
async def delete_alias(name: Name, alias: AliasName, service: TheService, force: Force = False) -> None:
    """Without `production`, the bare name passes to the newest version."""
    await service.queries.call(aliases.delete_alias, name, alias, force=force)
    await service.queries.refresh()


@router.get("/models/{name}/promotions")
async def list_promotions(name: Name, paging: Paging, service: TheService) -> Page[Promotion]:
    """Each move of the name's aliases, the newest first."""
    page = await service.queries.call(aliases.list_promotions, name, limit=paging.limit, offset=paging.offset)
    return paging.of(map(Promotion.model_validate, page.items), page.total)
