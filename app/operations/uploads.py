"""Storing what users send: tables, training jobs and exported models."""

import hashlib
from collections.abc import Callable

import msgspec
from pydantic import BaseModel, Field

from app.operations.allowance import CELL_MICROSECONDS
from app.operations.context import Context
from app.wire.contents import Contents, unpack, unpack_file
from app.wire.references import NAME, check_name
from app.wire.upload import Upload
from softmargin.errors import InvalidInputError
from softmargin.features.labels import read_labels
from softmargin.features.preparation import check
from softmargin.features.selection import resolve_roles
from softmargin.fields import validate
from softmargin.limits import Limits
from softmargin.model.file import load_model
from softmargin.tables.cells import quote_some
from softmargin.tables.options import ReadOptions
from softmargin.tables.storage import dump_table, load_table
from softmargin.tables.table import Table
from softmargin.training.request import TrainRequest, check_request
from store.datasets import Dataset, NewDataset, add_dataset, get_dataset, read_dataset
from store.idempotency import Idempotency
from store.jobs import Job, admit_job, submit_job
from store.models import NewVersion, Version, add_version, check_signature
from store.reviews import JobReviews
from store.signatures import Signature
from worker.effort import is_short

FORCE = "Lets a bare name or an alias pass to a model of another target, or with none of the same classes."


class DatasetFields(ReadOptions):
    name: str | None = Field(None, min_length=1, max_length=255, description="The file's name if omitted.")


class ImportFields(BaseModel):
    name: str = Field(description="The model's name.", json_schema_extra={"pattern": f"^{NAME}$"})
    force: bool = Field(False, description=FORCE)


class TrainFields(ReadOptions, TrainRequest, ImportFields):
    dataset: str | None = Field(None, description="The id of a stored dataset, in place of a table.")
    dataset_name: str | None = Field(
        None,
        min_length=1,
        max_length=255,
        description="For the table that is sent; the file's name if omitted.",
    )

    def training_request(self) -> dict:
        return self.model_dump(mode="json", include=set(TrainRequest.model_fields), exclude_unset=True)

    def idle_options(self) -> list[str]:
        given = list(self.model_dump(include=set(ReadOptions.model_fields), exclude_none=True))
        if self.dataset is None or not given:
            return []
        return [f"The dataset was read when it was uploaded, so these have no effect: {quote_some(given)}."]


def store_dataset(context: Context, upload: Upload) -> Dataset:
    limits = context.settings.limits
    contents = unpack(upload, limits)
    fields = validate(DatasetFields, contents.fields)
    table = contents.table(fields, limits)
    return add_dataset(context.database, _as_dataset(table, fields.name or contents.file_name))


def queue_training(context: Context, upload: Upload, idempotency_key: str | None) -> Job:
    return queue_job(context, unpack(upload, context.settings.limits), idempotency_key)


def queue_job(
    context: Context,
    contents: Contents,
    idempotency_key: str | None,
    freeze: Callable[[Table, TrainFields], tuple[JobReviews, list[str]]] | None = None,
) -> Job:
    """The cheap checks come first, and nothing is stored until all have passed."""
    database, limits, max_queued = context.database, context.settings.limits, context.settings.max_queued_jobs
    if "wait" in contents.fields:
        raise InvalidInputError("`wait` goes in the query, as in /train?wait=60.")
    fields = validate(TrainFields, contents.fields)
    check_name(fields.name)
    check_request(fields, limits)
    if fields.dataset is not None and contents.file is not None:
        raise InvalidInputError("The request has both a table and a `dataset`. Send one of them.")

    idempotency = Idempotency(idempotency_key, _fingerprint(fields, contents)) if idempotency_key else None
    if earlier := admit_job(database, max_queued=max_queued, idempotency=idempotency):
        return earlier

    if fields.dataset is None:
        table = contents.table(fields, limits)
    else:
        stored = get_dataset(database, fields.dataset)
        context.allowance.check_time(stored.rows * len(stored.columns) * CELL_MICROSECONDS)
        table = load_table(read_dataset(database, fields.dataset))
    warnings = check(table, fields, limits)
    if not fields.force:
        check_signature(database, fields.name, _signature(table, fields, limits))
    reviews, left_behind = freeze(table, fields) if freeze else (None, [])
    if freeze:  # reviews may outdate what the check says of the labels, and the job will say what still holds
        warnings = []
    return submit_job(
        database,
        name=fields.name,
        request=fields.training_request(),
        dataset=fields.dataset or _as_dataset(table, fields.dataset_name or contents.file_name),
        warnings=warnings + fields.idle_options() + left_behind,
        max_queued=max_queued,
        idempotency=idempotency,
        force=fields.force,
        short=is_short(table, fields),
        reviews=reviews,
    )


def import_model(context: Context, upload: Upload, idempotency_key: str | None) -> Version:
    contents = unpack_file(upload, context.settings.limits)
    fields = validate(ImportFields, contents.fields)
    check_name(fields.name)
    file = contents.file_bytes()
    if not file:
        raise InvalidInputError("Send the exported model as the body, or as the form field `file`.")
    new = NewVersion(file, load_model(file).summary.model_dump())
    idempotency = Idempotency(idempotency_key, _fingerprint(fields, contents)) if idempotency_key else None
    return add_version(context.database, fields.name, new, force=fields.force, idempotency=idempotency)


def _signature(table: Table, request: TrainRequest, limits: Limits) -> Signature:
    """As much as is known before training."""
    target = resolve_roles(table, request).target
    labels, _ = read_labels(table, target, limits)
    return Signature(target, labels.classes, columns=[])


def _as_dataset(table: Table, name: str | None) -> NewDataset:
    columns = [
        {"name": column.name, "type": column.type, "missing": column.missing} for column in table.columns
    ]
    return NewDataset(dump_table(table), table.rows, columns, table.warnings, name)


def _fingerprint(fields: ImportFields, contents: Contents) -> str:
    """Of what the request says, not of its bytes: a client picks a new multipart boundary for each try."""
    said = [fields.model_dump(mode="json", exclude_defaults=True, exclude={"dataset_name"}), contents.columns]
    digest = hashlib.sha256(msgspec.json.encode(said, order="sorted"))
    digest.update(
        contents.file_bytes() if contents.rows is None else msgspec.json.format(contents.rows, indent=-1)
    )
    return digest.hexdigest()
