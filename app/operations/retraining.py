"""Queues a job like the one that made a version, with the reviews as they now stand."""

from msgspec.structs import replace

from app.operations.context import Context
from app.operations.served import Served
from app.operations.training_rows import read_training_report, read_training_table
from app.operations.uploads import TrainFields, queue_job
from app.wire.contents import unpack
from app.wire.upload import Upload
from softmargin.errors import ConflictError
from softmargin.reviews.freezing import Earlier, freeze_reviews
from softmargin.reviews.record import Review
from softmargin.tables.table import Table
from softmargin.training.request import TrainRequest, displaced_split
from store.jobs import Job
from store.models import get_version
from store.reviews import JobReviews, Scope, read_reviews


def queue_retraining(context: Context, served: Served, upload: Upload, idempotency_key: str | None) -> Job:
    database, target = context.database, served.model.target
    version = get_version(database, served.name, served.version)
    if version.request is None:
        raise ConflictError(
            f"{served.reference} was imported, so its table and request are unknown. Train it on a table."
        )
    earlier_request = TrainRequest.model_validate(version.request)
    contents = unpack(upload, context.settings.limits)
    fields = {"name": version.name, **version.request, **displaced_split(contents.fields), **contents.fields}
    if contents.file is None and fields.get("dataset") is None:
        if version.dataset is None:
            raise ConflictError(f"The dataset of {served.reference} was deleted. Send a table to train on.")
        fields["dataset"] = version.dataset

    def reviews_of(name: str, dataset: str | None) -> list[Review]:
        return read_reviews(database, Scope(name, dataset, target)) if dataset else []

    def freeze(table: Table, given: TrainFields) -> tuple[JobReviews, list[str]]:
        is_own = given.dataset == version.dataset
        older = None
        if version.dataset:
            older = table if is_own else read_training_table(database, served)
        report = read_training_report(database, served)
        frozen, warnings = freeze_reviews(
            Earlier(served.model, report, older, earlier_request, served.reference),
            reviews_of(version.name, version.dataset),
            TrainRequest.model_validate(given.training_request()),
            table,
            [] if is_own else reviews_of(given.name, given.dataset),
        )
        followed = [] if is_own and given.name == version.name else frozen.reviews
        return JobReviews(frozen.dump(), table.find(given.target) or target, followed), warnings

    given = {name: value for name, value in fields.items() if value is not None}  # null restores a default
    return queue_job(context, replace(contents, fields=given), idempotency_key, freeze)
