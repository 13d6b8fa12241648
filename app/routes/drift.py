from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app.operations import drift
from app.routes import examples
from app.routes.bodies import table_body
from app.routes.common import Ref, respond, upload_of
from app.routes.reports import ALSO_SVG
from app.state.service import TheService

router = APIRouter(tags=["Reports"])


@router.get("/models/{ref}/drift", response_model=drift.Drift, responses=ALSO_SVG)
async def get_drift(ref: Ref, asked: Annotated[drift.ServedRows, Query()], service: TheService) -> Response:
    """How far the rows that this version has served are from its training rows."""
    served = await service.current(ref)
    await service.served_rows.save()
    return respond(await service.delegate(drift.of_served_rows, served, asked))


@router.post(
    "/models/{ref}/drift",
    response_model=drift.Drift,
    responses=ALSO_SVG,
    openapi_extra=table_body(drift.PostedRows.model_json_schema(), examples.DATASET),
)
async def post_drift(ref: Ref, request: Request, service: TheService) -> Response:
    """How far a table is from the training rows. It needs no labels, and does not count as served."""
    served = await service.cache.get(ref)
    with await upload_of(request, service) as upload:
        return respond(await service.helpers.run(drift.of_posted_rows, served, upload))
