import json
from functools import partial
from importlib.metadata import version as installed_version
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Path, Request
from pydantic import BaseModel, Field

from app.operations.open_inference import JSON_LENGTH, Framing, InferBody, decode_request, output_types
from app.routes import examples
from app.routes.bodies import FILE, json_body
from app.routes.common import Name
from app.state.service import TheService
from app.wire.replies import BINARY, Reply
from app.wire.tensors import TEXT_TYPE
from app.wire.upload import receive_upload
from store.database import Database

router = APIRouter(tags=["Open Inference Protocol"])
direct = APIRouter(tags=router.tags)  # the gateway calls these routes itself


class TensorMetadata(BaseModel):
    name: str
    datatype: str
    shape: list[int]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str = "softmargin"
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]
    parameters: dict[str, str] = Field(description="`classes`: as JSON, the columns of `predict_proba`.")


class ModelReadiness(BaseModel):
    name: str
    ready: bool = True


class ServerMetadata(BaseModel):
    name: str = "softmargin"
    version: str = installed_version("softmargin")
    extensions: list[str] = ["binary_tensor_data"]


class OutputTensor(TensorMetadata):
    data: list[bool | int | float | str]


class InferenceReply(BaseModel):
    model_name: str
    model_version: str
    id: str
    parameters: dict[str, str] = Field(description="`classes` and any `warnings`, as JSON.")
    outputs: list[OutputTensor]


Version = Annotated[str, Path(description="A number or an alias.", examples=["1"])]
INFER: dict[str, Any] = {
    "response_model": InferenceReply,
    "responses": {200: {"content": {BINARY: FILE}}},
    "openapi_extra": json_body(msgspec.json.schema(InferBody), examples.INFERENCE)
    | {"parameters": [{"name": JSON_LENGTH, "in": "header", "schema": {"type": "integer", "minimum": 0}}]},
}


@router.get("/v2")
async def server_metadata() -> ServerMetadata:
    return ServerMetadata()


@router.get("/v2/health/live")
async def server_live() -> dict[str, bool]:
    return {"live": True}


@router.get("/v2/health/ready")
async def server_ready(service: TheService) -> dict[str, bool]:
    await service.queries.call(Database.ping)
    return {"ready": True}


@router.get("/v2/models/{name}")
async def model_metadata(name: Name, service: TheService) -> ModelMetadata:
    served = await service.cache.get(name)
    model, entry = served.model, service.queries.catalog.entries.get(served.name)
    return ModelMetadata(
        name=served.name,
        versions=list(map(str, sorted(entry.versions))) if entry else [],
        inputs=[
            TensorMetadata(
                name=item.name, datatype="FP64" if item.type == "number" else TEXT_TYPE, shape=[-1]
            )
            for item in model.summary.features
        ],
        outputs=[
            TensorMetadata(
                name=output, datatype=kind, shape=[-1] if output == "predict" else [-1, len(model.classes)]
            )
            for output, kind in output_types(model).items()
        ],
        parameters={"classes": json.dumps(model.classes)},
    )


@router.get("/v2/models/{name}/versions/{version}")
async def version_metadata(name: Name, version: Version, service: TheService) -> ModelMetadata:
    return await model_metadata(f"{name}@{version}", service)


@router.get("/v2/models/{name}/ready")
async def model_ready(name: Name, service: TheService) -> ModelReadiness:
    """It loads the model, so it also serves to warm a replica."""
    return ModelReadiness(name=(await service.cache.get(name)).name)


@router.get("/v2/models/{name}/versions/{version}/ready")
async def version_ready(name: Name, version: Version, service: TheService) -> ModelReadiness:
    return await model_ready(f"{name}@{version}", service)


@direct.post("/v2/models/{name}/infer", **INFER)
async def model_infer(request: Request, service: TheService, name: Name) -> Reply:
    """Takes one `[n, d]` tensor of any name, or one named input for each feature."""
    headers, limits = dict(request.scope["headers"]), service.settings.limits
    framing = Framing.of(headers)
    decode = partial(decode_request, model=name, framing=framing)
    with await receive_upload(headers, b"", request.receive, limits.bytes) as upload:
        decoded = decode(upload, limits) if upload.is_small and not framing.compressed else None
        return await service.predictions.reply(upload, decode, decoded)


@direct.post("/v2/models/{name}/versions/{version}/infer", **INFER)
async def version_infer(request: Request, service: TheService, name: Name, version: Version) -> Reply:
    return await model_infer(request, service, f"{name}@{version}")
