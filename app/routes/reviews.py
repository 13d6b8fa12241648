from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field

from app.operations import reviews as operations
from app.operations.retraining import queue_retraining
from app.operations.served import Served
from app.operations.training_rows import review_scope
from app.operations.uploads import TrainFields
from app.routes import examples
from app.routes.bodies import TEXT, table_body
from app.routes.common import Paging, Ref, Wait, respond, upload_of
from app.routes.jobs import JOB_ROUTE, JobKey, answer_with_job
from app.routes.shapes import Job, Page, Reference
from app.state.service import Service, TheService
from app.wire.references import is_numbered
from app.wire.replies import prefers
from softmargin.arrays import Label
from softmargin.model.summary import Range, ReviewCounts
from softmargin.reviews.queue import Reason
from softmargin.tables.options import ReadOptions
from store import reviews

router = APIRouter(tags=["Reviews"])


class Totals(ReviewCounts):
    """The counts are of every review so far."""

    model: Reference
    spot_checks: int = Field(description="The reviewed rows that are a random sample of the table.")
    estimated_noise: float = Field(description="The share of labels that are still wrong.")
    noise_range: Range


class Receipt(Totals):
    stored: int = Field(description="The reviews in this request.")


class QueuedRow(BaseModel):
    row: int
    line: int | None = Field(None, description="In a text file or a sheet as it was sent, from 1.")
    id: Label | None = Field(None, description="Where the table has an id column.")
    label: Label
    suggested: Label = Field(description="The most probable true class, which may be the row's own label.")
    score: float = Field(description="How probable it is that the label is wrong.")
    reason: Reason
    values: dict[str, Label | None]


class Queue(Totals):
    classes: list[Label]
    id_column: str | None
    rows: list[QueuedRow]


class Review(BaseModel):
    row: int
    label: Label | None = Field(description="Null if the row is dropped.")
    was: Label = Field(description="The label that the table gave.")
    drop: bool
    reviewed_at: datetime

    @classmethod
    def of(cls, stored: reviews.StoredReview) -> Self:
        return cls(**vars(stored), drop=stored.label is None)


@router.get(
    "/models/{ref}/reviews/next", response_model=Queue, responses={200: {"content": {"text/csv": TEXT}}}
)
async def next_reviews(
    ref: Ref,
    service: TheService,
    limit: Annotated[int, Query(ge=0, lt=2**53, description="0 gives only the totals.")] = 25,
    format: Annotated[Literal["json", "csv"] | None, Query(description="Overrides `Accept`.")] = None,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """The rows most worth a look now. The CSV has an empty `reviewed_label` to fill in and send back."""
    as_csv = format == "csv" if format else prefers(accept, "text/csv")
    served = await service.current(ref)
    return respond(await service.delegate(operations.next_rows, served, limit=limit, as_csv=as_csv))


@router.post(
    "/models/{ref}/reviews",
    openapi_extra=table_body(
        operations.ReviewFields.model_json_schema(), examples.REVIEWS, ReadOptions.model_json_schema()
    ),
)
async def add_reviews(ref: Ref, request: Request, service: TheService) -> Receipt:
    """Stores all of the reviews, or none. A row's own label confirms it, and a later review replaces one."""
    served = await _owner_of_rows(service, ref)
    with await upload_of(request, service) as upload:
        return Receipt(**await service.delegate(operations.take_reviews, served, upload))


@router.get("/models/{ref}/reviews")
async def list_reviews(ref: Ref, paging: Paging, service: TheService) -> Page[Review]:
    """The reviews of this version's table, the newest first."""
    scope = await service.queries.call(review_scope, await service.current(ref))
    page = await service.queries.call(reviews.list_reviews, scope, limit=paging.limit, offset=paging.offset)
    return paging.of(map(Review.of, page.items), page.total)


@router.get("/models/{ref}/table", response_class=Response, responses={200: {"content": {"text/csv": TEXT}}})
async def get_mended_table(
    ref: Ref,
    service: TheService,
    exact: Annotated[
        bool, Query(description="Puts no apostrophe before text that looks like a formula.")
    ] = False,
) -> Response:
    """The training table with the reviewed labels changed, and without the dropped rows."""
    return respond(await service.delegate(operations.mended_table, await service.current(ref), exact=exact))


def _retraining_body() -> dict:
    described = table_body(TrainFields.model_json_schema() | {"required": []}, examples.RETRAINING)
    described["requestBody"]["required"] = False
    return described


@router.post("/models/{ref}/retrain", **JOB_ROUTE, openapi_extra=_retraining_body())
async def retrain(
    ref: Ref,
    request: Request,
    service: TheService,
    response: Response,
    wait: Wait = 0,
    idempotency_key: JobKey = None,
) -> Job:
    """Queues a job with this version's table and request, and the reviews as they now stand.

    Fields replace those of the request. Given a newer table, reviews follow their rows by the id column.
    """
    served = await service.current(ref)
    with await upload_of(request, service) as upload:
        job = await service.delegate(queue_retraining, served, upload, idempotency_key)
    return await answer_with_job(job, wait, request, response, service)


@router.delete("/models/{ref}/reviews/{row}", status_code=204)
async def undo_review(
    ref: Ref, row: Annotated[int, Path(ge=0, lt=2**53, examples=[4])], service: TheService
) -> None:
    """The row counts as never reviewed. A version that was retrained with the review does not change."""
    scope = await service.queries.call(review_scope, await _owner_of_rows(service, ref))
    await service.queries.call(reviews.delete_review, scope, row)


async def _owner_of_rows(service: Service, ref: str) -> Served:
    served = await service.current(ref)
    if not is_numbered(ref):
        await service.queries.call(reviews.require_one_table, served.name)
    return served
