from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.operations.uploads import TrainFields, queue_training
from app.routes import examples
from app.routes.bodies import table_body
from app.routes.common import Paging, Wait, upload_of
from app.routes.shapes import Job, Page
from app.state.service import Service, TheService
from app.state.waiting import STOPPING, wait_for_job
from softmargin.errors import JobCancelledError, JobConflictError, JobRefusedError, UnfinishedJobError
from store import jobs

router = APIRouter(tags=["Training"])

JobKey = Annotated[str | None, Header(description="A retry with it gives the same job.")]
JOB_ROUTE: dict[str, Any] = {
    "status_code": 202,
    "response_description": "The job is queued, or goes on.",
    "responses": {200: {"model": Job, "description": "The job succeeded within `wait`."}},
}


@router.post(
    "/train", **JOB_ROUTE, openapi_extra=table_body(TrainFields.model_json_schema(), examples.TRAINING)
)
async def train(
    request: Request,
    service: TheService,
    response: Response,
    wait: Wait = 0,
    idempotency_key: JobKey = None,
) -> Job:
    """Queues a job that trains the next version of `name`. Only `name`, `target` and a table are needed."""
    with await upload_of(request, service) as upload:
        job = await service.delegate(queue_training, upload, idempotency_key)
    return await answer_with_job(job, wait, request, response, service)


async def answer_with_job(
    job: jobs.Job, wait: float, request: Request, response: Response, service: Service
) -> Job:
    """Tells the workers of a new job, and waits for it as long as the request asks."""
    if job.state == "queued":
        await run_in_threadpool(service.broker.announce_job)
    job = await wait_for_job(service.queries, job, wait, partial(_is_interrupted, request))
    if wait and job.ended:
        _refuse_unless_succeeded(job)
        response.status_code = 200
    response.headers["location"] = f"/jobs/{job.id}"
    return _shown(job, service)


@router.get("/jobs")
async def list_jobs(
    paging: Paging, service: TheService, state: jobs.State | None = None, name: str | None = None
) -> Page[Job]:
    """The newest first."""
    queries = service.queries
    page = await queries.call(
        jobs.list_jobs, limit=paging.limit, offset=paging.offset, state=state, name=name
    )
    await queries.refresh()  # so that every model which the page names can be used at once
    return paging.of((_shown(job, service) for job in page.items), page.total)


@router.get("/jobs/{id}")
async def get_job(id: str, service: TheService, request: Request, wait: Wait = 0) -> Job:
    job = await service.queries.call(jobs.get_job, id)
    return _shown(await wait_for_job(service.queries, job, wait, partial(_is_interrupted, request)), service)


@router.post("/jobs/{id}/cancel")
async def cancel_job(id: str, service: TheService) -> Job:
    """A cancelled job leaves no model. It is a 409 if the job has already succeeded or failed."""
    return Job.model_validate(await service.queries.call(jobs.cancel_job, id))


@router.delete("/jobs/{id}", status_code=204)
async def delete_job(id: str, service: TheService) -> None:
    """Its model and its dataset remain. It is a 409 until the job has ended."""
    await service.queries.call(jobs.delete_job, id)


def _shown(job: jobs.Job, service: Service) -> Job:
    """The catalog must have been refreshed since the job was read."""
    entry, shown = service.queries.catalog.entries.get(job.name), Job.model_validate(job)
    shown.model_deleted = job.version is not None and not (entry and job.version in entry.versions)
    return shown


async def _is_interrupted(request: Request) -> bool:
    return STOPPING in request.scope.get("state", ()) or await request.is_disconnected()


def _refuse_unless_succeeded(job: jobs.Job) -> None:
    shown = Job.model_validate(job).model_dump(mode="json")
    if job.state == "cancelled":
        raise JobCancelledError(f"Job {job.id} was cancelled.", shown)
    if job.conflict:
        raise JobConflictError(str(job.error), shown)
    if job.state == "failed":
        raise (JobRefusedError if job.refused else UnfinishedJobError)(str(job.error), shown)
