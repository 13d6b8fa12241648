"""Training jobs, as users see them. What workers do to them is in store.claims."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from softmargin.errors import ConflictError, NotFoundError, QueueFullError
from store.columns import Now
from store.database import Database, lock
from store.datasets import NewDataset, find_dataset, insert_dataset
from store.idempotency import Idempotency
from store.records import Page, read_page, select_fields
from store.reviews import JobReviews, insert_job_reviews
from store.schema import deleted_jobs, fits, frozen_review_chunks, jobs, versions

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


@dataclass(frozen=True)
class Job:
    id: str
    name: str
    dataset: str | None  # None once the dataset is deleted
    request: dict[str, Any]
    state: State
    progress: float
    stage: str
    version: int | None
    error: str | None
    refused: bool  # it failed because of the table or the request, not because of the service
    conflict: bool  # it was refused because its name had come to serve another task
    warnings: list[str]
    crashes: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def model(self) -> str | None:
        return None if self.version is None else f"{self.name}@{self.version}"

    @property
    def ended(self) -> bool:
        return self.finished_at is not None


_JOBS = select_fields(jobs, Job)


def submit_job(
    database: Database,
    *,
    name: str,
    request: dict[str, Any],
    dataset: str | NewDataset,
    warnings: list[str],
    max_queued: int,
    idempotency: Idempotency | None = None,
    force: bool = False,
    short: bool = False,
    reviews: JobReviews | None = None,
) -> Job:
    """Queues a job, or returns the one that has the key. A new table is kept only with a new job."""
    with database.write() as connection:
        if earlier := _admit(connection, idempotency, max_queued):
            return earlier
        if isinstance(dataset, NewDataset):
            dataset = insert_dataset(connection, dataset)
        find_dataset(connection, dataset, for_update=True)

        # Storing a table is slow, so it is done before the lock, and the checks are made again under it.
        lock(connection, "queue")
        if earlier := _admit(connection, idempotency, max_queued):
            connection.rollback()
            return earlier
        job = (
            insert(jobs)
            .values(id=uuid4().hex, name=name, dataset=dataset, request=request, warnings=warnings)
            .values(force=force, short=short)
        )
        if idempotency:
            job = job.values(idempotency.values)
        queued = Job(*connection.execute(job.returning(*_JOBS.selected_columns)).one())
        if reviews:
            insert_job_reviews(connection, queued.id, name, dataset, reviews)
        return queued


def admit_job(database: Database, *, max_queued: int, idempotency: Idempotency | None = None) -> Job | None:
    """The checks of `submit_job` alone, for use before a table is parsed: the key's job, if it has one."""
    with database.read() as connection:
        return _admit(connection, idempotency, max_queued)


def get_job(database: Database, job_id: str) -> Job:
    with database.read() as connection:
        return _find_job(connection, job_id)


def list_jobs(
    database: Database, *, limit: int, offset: int = 0, state: State | None = None, name: str | None = None
) -> Page[Job]:
    """The newest first."""
    query = _JOBS.order_by(jobs.c.serial.desc())
    if state is not None:
        query = query.where(jobs.c.state == state)
    if name is not None:
        query = query.where(jobs.c.name == name)
    with database.read() as connection:
        return read_page(connection, query, Job, limit, offset)


def cancel_job(database: Database, job_id: str) -> Job:
    """Cancels at once: a worker that has the job loses its claim, and stops when it next renews it."""
    with database.write() as connection:
        end_job(connection, (jobs.c.id == job_id) & jobs.c.finished_at.is_(None), "cancelled")
        job = _find_job(connection, job_id)
    if job.state != "cancelled":
        raise ConflictError(f"Job {job_id} has already {job.state}, so it cannot be cancelled.")
    return job


def delete_job(database: Database, job_id: str) -> None:
    """Deletes an ended job. Its model and its dataset remain."""
    with database.delete() as connection:
        if not (job := _find_job(connection, job_id)).ended:
            raise ConflictError(f"Job {job_id} is {job.state}. Wait for it to end, or cancel it.")
        connection.execute(update(versions).where(versions.c.job == job_id).values(job=None))
        counted = deleted_jobs.c.keys()
        figures = select(*jobs.c[*counted]).where(jobs.c.id == job_id).with_for_update()
        connection.execute(insert(deleted_jobs).from_select(counted, figures))
        connection.execute(delete(jobs).where(jobs.c.id == job_id))


def end_job(connection: Connection, which: ColumnElement[bool], state: State, **values: Any) -> None:
    ending = select(jobs.c.id).where(which).with_for_update()
    connection.execute(delete(frozen_review_chunks).where(frozen_review_chunks.c.owner.in_(ending)))
    stage = "done" if state == "succeeded" else state
    move_job(connection, which, state=state, stage=stage, finished_at=Now(), **values)


def move_job(connection: Connection, which: ColumnElement[bool], **values: Any) -> None:
    """Takes a job from its worker, if it has one, and drops the fits that it was sharing."""
    moved = update(jobs).where(which).values(holder=None, lease_until=None, **values)
    if job_id := connection.scalar(moved.returning(jobs.c.id)):
        connection.execute(delete(fits).where(fits.c.job == job_id))


def _find_job(connection: Connection, job_id: str) -> Job:
    row = connection.execute(_JOBS.where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFoundError(f"There is no job {job_id!r}.")
    return Job(*row)


def _admit(connection: Connection, idempotency: Idempotency | None, max_queued: int) -> Job | None:
    # Counted first: were a twin request to commit between the two queries, its job must not fill the queue.
    queued = connection.execute(select(func.count()).where(jobs.c.state == "queued")).scalar_one()
    if idempotency and (earlier := idempotency.find_earlier(connection, jobs)):
        return _find_job(connection, earlier)
    if queued >= max_queued:
        raise QueueFullError(
            f"The queue is full, with {max_queued} jobs waiting. "
            "Try again later, add workers, or raise SOFTMARGIN_MAX_QUEUED_JOBS."
        )
    return None
