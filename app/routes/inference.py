import asyncio
import json
from importlib.metadata import version as installed_version
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field
from starlette.types import Receive

from app.operations.open_inference import (
    JSON_LENGTH,
    Framing,
    InferenceRequest,
    infer,
    infer_in_helper,
    output_types,
)
from app.routes import examples
from app.routes.bodies import FILE, json_body
from app.routes.common import Name, respond
from app.state.service import Service, TheService
from app.wire.references import is_numbered
from app.wire.replies import BINARY, Reply
from app.wire.tensors import TEXT_TYPE
from app.wire.upload import Headers, receive_upload
from store.database import Database

router = APIRouter(tags=["Open Inference Protocol"])

INFER_ROUTE = "/v2/models/{name}/infer"
VERSION_INFER_ROUTE = "/v2/models/{name}/versions/{version}/infer"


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
    "openapi_extra": json_body(msgspec.json.schema(InferenceRequest), examples.INFERENCE)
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


@router.post(INFER_ROUTE, **INFER)
async def model_infer(name: Name, request: Request, service: TheService) -> Response:
    """Takes one `[n, d]` tensor of any name, or one named input for each feature."""
    # As with /predict, the gateway makes this same call before the router is reached.
    return respond(await answer_inference(service, name, dict(request.scope["headers"]), request.receive))


@router.post(VERSION_INFER_ROUTE, **INFER)
async def version_infer(name: Name, version: Version, request: Request, service: TheService) -> Response:
    return await model_infer(f"{name}@{version}", request, service)


async def answer_inference(service: Service, reference: str, headers: Headers, receive: Receive) -> Reply:
    limits, framing = service.settings.limits, Framing.of(headers)
    served = await service.cache.get(reference)
    with await receive_upload(headers, b"", receive, limits.bytes) as upload:
        body = upload.body
        if framing.compressed or not isinstance(body, bytes) or framing.is_large(body):
            inference = await service.helpers.run(infer_in_helper, served, upload, framing)
        elif len(body) <= served.quick_rows * len(served.model.encoder.names):  # a cell takes a byte at least
            inference = infer(served, upload, framing, limits)
        else:
            inference = await asyncio.to_thread(infer, served, upload, framing, limits)
    if inference.by_position and not is_numbered(reference):
        await service.feature_orders.check_shared(served.name, served.version)
    service.metrics.count_predictions(served.reference, inference.rows)
    return inference.reply
