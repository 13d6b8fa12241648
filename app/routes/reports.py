from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query, Request, Response

from app.operations import margins, same_labels, suspects
from app.routes import examples
from app.routes.bodies import TEXT, table_body
from app.routes.common import Ref, respond, upload_of
from app.routes.shapes import Suspects
from app.state.service import TheService
from app.wire.replies import SVG, Reply, prefers
from softmargin.model.summary import History
from softmargin.reports.same_labels import SameLabels

router = APIRouter(tags=["Reports"])

ALSO_SVG: dict[int | str, dict[str, Any]] = {200: {"content": {SVG: TEXT}}}


@router.get("/models/{ref}/margins", response_model=margins.Margins, responses=ALSO_SVG)
async def get_margins(
    ref: Ref, asked: Annotated[margins.StoredRows, Query()], service: TheService
) -> Response:
    """The margin distribution on the rows of the training table. A margin below zero is an error."""
    served = await service.current(ref)
    return respond(await service.delegate(margins.of_stored_rows, served, asked))


@router.post(
    "/models/{ref}/margins",
    response_model=margins.MarginsOfRows,
    responses=ALSO_SVG,
    openapi_extra=table_body(margins.PostedRows.model_json_schema(), examples.DATASET),
)
async def post_margins(ref: Ref, request: Request, service: TheService) -> Response:
    """The margin distribution on a labelled table, and the margin of each of its rows."""
    served = await service.cache.get(ref)
    with await upload_of(request, service) as upload:
        return respond(await service.helpers.run(margins.of_posted_rows, served, upload))


@router.get("/models/{ref}/history", response_model=History)
async def get_history(ref: Ref, service: TheService) -> Response:
    """The figures of each boosting round, and the candidates that were tried."""
    return respond(Reply((await service.current(ref)).model.history.model_dump_json().encode()))


@router.get("/models/{ref}/categories")
async def get_categories(ref: Ref, service: TheService) -> dict[str, list[str]]:
    """Each category feature's values, the commonest first. A model keeps no rare value's text."""
    features = (await service.current(ref)).model.encoder.features
    return {feature.name: list(feature.choices) for feature in features if feature.choices is not None}


@router.get("/models/{ref}/comparison")
async def get_comparison(ref: Ref, service: TheService) -> SameLabels:
    """The validation error of each version with this one's rows, against the labels of the first of them."""
    return await service.delegate(same_labels.judge_versions, await service.current(ref))


@router.get(
    "/models/{ref}/suspects", response_model=Suspects, responses={200: {"content": {"text/csv": TEXT}}}
)
async def get_suspects(
    ref: Ref,
    service: TheService,
    limit: Annotated[int, Query(ge=0, lt=2**53, description="It may be as large as the table.")] = 100,
    offset: Annotated[int, Query(ge=0, lt=2**53)] = 0,
    values: Annotated[bool, Query(description="Adds each row's values.")] = False,
    label: Annotated[str | None, Query(description="Only rows with this label.")] = None,
    min_score: Annotated[float, Query(ge=0, le=1, description="Only rows that score this or more.")] = 0,
    format: Annotated[Literal["json", "csv"] | None, Query(description="Overrides `Accept`.")] = None,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """Training rows, the most probably mislabelled first."""
    as_csv = format == "csv" if format else prefers(accept, "text/csv")
    served = await service.current(ref)
    asked = suspects.Asked(limit, offset, label, min_score, values, as_csv)
    return respond(await service.delegate(suspects.ranked, served, asked))
