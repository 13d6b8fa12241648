"""Deleting a dataset, and taking its cells out of the jobs and models that were made from it."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, delete, exists, select, update

from softmargin.errors import ConflictError
from softmargin.model.file import dump_model, load_model
from softmargin.tables.redaction import without_cells
from store.chunks import read_chunks, write_chunks
from store.database import Database, lock
from store.datasets import find_dataset
from store.schema import datasets, jobs, model_chunks, tables, versions

ERROR_DELETED = "The job failed. The reason was deleted with its dataset, because it could quote cells."
WARNINGS_DELETED = "Warnings that quoted cells were deleted with the dataset."


def delete_dataset(database: Database, dataset_id: str) -> None:
    """Its jobs and models remain, with no dataset and none of its cells."""
    with database.delete() as connection:
        dataset = find_dataset(connection, dataset_id, for_update=True)
        unfinished = select(jobs.c.id).where(jobs.c.dataset == dataset_id, jobs.c.finished_at.is_(None))
        if job_id := connection.scalar(unfinished.limit(1)):
            raise ConflictError(
                f"Job {job_id} still needs dataset {dataset_id}. Wait for the job to end, or cancel it."
            )
        _redact(connection, dataset_id, [column["name"] for column in dataset.columns])
        lock(connection, f"table {dataset.table_id}")
        connection.execute(delete(datasets).where(datasets.c.id == dataset_id))
        shared = exists().where(datasets.c.table_id == dataset.table_id)
        connection.execute(delete(tables).where(tables.c.id == dataset.table_id, ~shared))


def _redact(connection: Connection, dataset_id: str, columns: list[str]) -> None:
    lock(connection, "models")
    classes: list[Any] = []
    made = select(versions.c.id, versions.c.summary).where(versions.c.dataset == dataset_id)
    for version_id, summary in connection.execute(made).all():
        classes += summary["classes"]
        warnings = _without_cells(summary["warnings"], [*columns, *summary["classes"]])
        if warnings != summary["warnings"]:
            model = load_model(read_chunks(connection, model_chunks, version_id))
            model.summary.warnings = warnings
            file = dump_model(model)
            connection.execute(delete(model_chunks).where(model_chunks.c.owner == version_id))
            write_chunks(connection, model_chunks, version_id, file)
            redacted = update(versions).values(summary=summary | {"warnings": warnings}, size=len(file))
            connection.execute(redacted.where(versions.c.id == version_id))

    ran = select(jobs.c.id, jobs.c.warnings, jobs.c.error, jobs.c.conflict).where(
        jobs.c.dataset == dataset_id
    )
    for job in connection.execute(ran).all():
        error = job.error if job.error is None or job.conflict else ERROR_DELETED
        redacted = update(jobs).values(
            warnings=_without_cells(job.warnings, [*columns, *classes]), error=error
        )
        connection.execute(redacted.where(jobs.c.id == job.id))


def _without_cells(warnings: list[str], names: Iterable[Any]) -> list[str]:
    """A warning that quotes anything but these names goes whole."""
    redacted = without_cells(warnings, names)
    kept = [warning for warning, rest in zip(warnings, redacted, strict=True) if warning == rest]
    return kept if kept == warnings else [*kept, WARNINGS_DELETED]
