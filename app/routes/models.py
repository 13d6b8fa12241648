from typing import Annotated

from fastapi import APIRouter, Header, Path, Query, Request, Response

from app.operations import uploads
from app.routes import aliases
from app.routes.bodies import FILE, file_body
from app.routes.common import Name, Paging, Ref, upload_of
from app.routes.shapes import Model, ModelVersion, NamedModel, Page
from app.state.service import TheService
from app.wire.references import parse_reference
from app.wire.replies import BINARY
from softmargin.errors import InvalidInputError
from store import models

router = APIRouter(tags=["Models"])
router.include_router(aliases.router)


@router.get("/models")
async def list_models(paging: Paging, service: TheService) -> Page[NamedModel]:
    """The names in order, each with its aliases, its newest version and the one that it serves."""
    page = await service.queries.call(models.list_models, limit=paging.limit, offset=paging.offset)
    return paging.of(map(NamedModel.of, page.items), page.total)


@router.post(
    "/models/import", status_code=201, openapi_extra=file_body(uploads.ImportFields.model_json_schema())
)
async def import_model(
    request: Request,
    service: TheService,
    response: Response,
    idempotency_key: Annotated[
        str | None, Header(description="A retry with it gives the same version.")
    ] = None,
) -> Model:
    """Makes an exported file the next version of `name`."""
    with await upload_of(request, service) as upload:
        version = await service.delegate(uploads.import_model, upload, idempotency_key)
    await service.queries.refresh()
    response.headers["location"] = f"/models/{version.name}@{version.version}"
    return Model.of(version, service.queries.aliases(version.name))


@router.get("/models/{ref}")
async def get_model(ref: Ref, request: Request, service: TheService) -> Model:
    """A bare name means its `production` alias if it has one, and else its newest version."""
    name, version = await service.queries.resolve(ref)
    model = Model.of(
        await service.queries.call(models.get_version, name, version), service.queries.aliases(name)
    )
    if not request.scope.get("may_read_cells"):  # the warnings of release 0.1 quote them
        model.warnings = model.redacted(model.warnings)
    return model


@router.delete("/models/{ref}", status_code=204)
async def delete_version(
    ref: Annotated[str, Path(description="NAME@VERSION, or NAME with `all`")],
    service: TheService,
    every_version: Annotated[bool, Query(alias="all", description="Delete every version of NAME.")] = False,
) -> None:
    """A version's number is never used again. It is a 409 while an alias points at what would go."""
    name, version = parse_reference(ref)
    if every_version and version is None:
        await service.queries.call(models.delete_model, name)
    elif not every_version and isinstance(version, int):
        await service.queries.call(models.delete_version, name, version)
    else:
        _, meant = await service.queries.resolve(ref)
        raise InvalidInputError(
            f"Name the version to delete by its number, such as {name}@{meant}, "
            f"or delete every version of {name} with `all=true`."
        )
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
    """One safetensors file, with no executable content. See `holds_training_rows` before you share it."""
    name, version = await service.queries.resolve(ref)
    file = await service.queries.call(models.read_model, name, version)
    disposition = f'attachment; filename="{name}-{version}.safetensors"'
    return Response(file, media_type=BINARY, headers={"content-disposition": disposition})
