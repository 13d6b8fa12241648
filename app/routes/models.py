from typing import Annotated

import msgspec
from fastapi import APIRouter, Path, Request, Response

from app.operations import uploads
from app.routes import examples
from app.routes.bodies import FILE, file_body, json_body
from app.routes.common import Name, Paging, Ref, upload_of
from app.routes.shapes import Alias, Model, ModelVersion, NamedModel, Page
from app.state.service import TheService
from app.wire.json_body import decode_json
from app.wire.references import check_alias, parse_reference
from app.wire.replies import BINARY
from app.wire.upload import beginning
from softmargin.errors import InvalidInputError
from store import aliases, models

router = APIRouter(tags=["Models"])

AliasName = Annotated[str, Path(examples=["production"])]


class AliasFields(msgspec.Struct, forbid_unknown_fields=True):
    version: Annotated[int, msgspec.Meta(ge=1)]


_ALIAS_FIELDS = msgspec.json.Decoder(AliasFields)


@router.get("/models")
async def list_models(paging: Paging, service: TheService) -> Page[NamedModel]:
    """The names in order, each with its aliases and its newest version."""
    page = await service.queries.call(models.list_models, limit=paging.limit, offset=paging.offset)
    return paging.of(map(NamedModel.of, page.items), page.total)


@router.post(
    "/models/import", status_code=201, openapi_extra=file_body(uploads.ImportFields.model_json_schema())
)
async def import_model(request: Request, service: TheService, response: Response) -> Model:
    """Makes an exported file the next version of `name`."""
    with await upload_of(request, service) as upload:
        version = await service.delegate(uploads.import_model, upload)
    await service.queries.refresh()
    response.headers["location"] = f"/models/{version.name}@{version.version}"
    return Model.of(version, {})


@router.get("/models/{ref}")
async def get_model(ref: Ref, service: TheService) -> Model:
    """A bare name means its `production` alias if it has one, and else its newest version."""
    name, version = await service.queries.resolve(ref)
    return Model.of(
        await service.queries.call(models.get_version, name, version), service.queries.aliases(name)
    )


@router.delete("/models/{ref}", status_code=204)
async def delete_version(ref: Annotated[str, Path(description="NAME@VERSION")], service: TheService) -> None:
    """The number is never used again. It is a 409 while an alias points at the version."""
    name, version = parse_reference(ref)
    if not isinstance(version, int):
        _, meant = await service.queries.resolve(ref)
        raise InvalidInputError(f"Name the version to delete by its number, such as {name}@{meant}.")
    await service.queries.call(models.delete_version, name, version)
    await service.queries.refresh()


@router.get("/models/{name}/versions")
async def list_versions(name: Name, paging: Paging, service: TheService) -> Page[ModelVersion]:
    """The newest first."""
    page = await service.queries.call(models.list_versions, name, limit=paging.limit, offset=paging.offset)
    await service.queries.refresh()
    pointing = service.queries.aliases(name)
    return paging.of((ModelVersion.of(version, pointing) for version in page.items), page.total)


@router.get("/models/{ref}/export", response_class=Response, responses={200: {"content": {BINARY: FILE}}})
async def export_model(ref: Ref, service: TheService) -> Response:
    """One safetensors file, with no executable content. An SVM model contains training rows."""
    name, version = await service.queries.resolve(ref)
    file = await service.queries.call(models.read_model, name, version)
    disposition = f'attachment; filename="{name}-{version}.safetensors"'
    return Response(file, media_type=BINARY, headers={"content-disposition": disposition})


@router.put(
    "/models/{name}/aliases/{alias}",
    openapi_extra=json_body(msgspec.json.schema(AliasFields), examples.ALIAS),
)
async def set_alias(name: Name, alias: AliasName, request: Request, service: TheService) -> Alias:
    """Promotes or rolls back. This process follows at once, and every other within a second."""
    with await upload_of(request, service) as upload:
        version = decode_json(beginning(upload.body), _ALIAS_FIELDS, service.settings.limits).version
    await service.queries.call(aliases.set_alias, name, check_alias(alias), version)
    await service.queries.refresh()
    return Alias(name=name, alias=alias, version=version, model=f"{name}@{version}")


@router.delete("/models/{name}/aliases/{alias}", status_code=204)
async def delete_alias(name: Name, alias: AliasName, service: TheService) -> None:
    await service.queries.call(aliases.delete_alias, name, alias)
    await service.queries.refresh()
