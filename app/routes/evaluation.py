from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app.operations import evaluation
from app.routes import examples
from app.routes.bodies import table_body
from app.routes.common import Ref, respond, upload_of
from app.state.service import TheService
from softmargin.model.thresholds import Thresholds

router = APIRouter(tags=["Reports"])


class ModelThresholds(Thresholds):
    model: str


@router.post(
    "/models/{ref}/evaluate",
    response_model=evaluation.ModelEvaluation,
    openapi_extra=table_body(evaluation.EvaluateFields.model_json_schema(), examples.DATASET),
)
async def evaluate(ref: Ref, request: Request, service: TheService) -> Response:
    """The error, with its range, and the other figures of the served answers on a labelled table."""
    served = await service.cache.get(ref)
    with await upload_of(request, service) as upload:
        return respond(await service.helpers.run(evaluation.of_posted_rows, served, upload))


@router.get("/models/{ref}/thresholds")
async def get_thresholds(
    ref: Ref,
    service: TheService,
    label: Annotated[
        str | None, Query(description="A class. With two, by default the rarer.", examples=["Yes"])
    ] = None,
) -> ModelThresholds:
    """The precision and recall that each threshold for a class gave in validation."""
    served = await service.current(ref)
    return ModelThresholds(model=served.reference, **dict(served.model.thresholds(label)))
