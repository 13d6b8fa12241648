"""What is stored of the rows that a model was trained on."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache

from app.operations.context import Context
from app.operations.served import Served
from softmargin.errors import ConflictError
from softmargin.reports.report import Report, load_report
from softmargin.reviews.assessment import Assessment
from softmargin.reviews.record import Review
from softmargin.reviews.standing import Standing, find_standing
from softmargin.tables.storage import load_table
from softmargin.tables.table import Table
from store.database import Database
from store.datasets import read_dataset, read_dataset_rows
from store.models import get_version, read_report
from store.reviews import Scope, read_reviews

_REVIEW_MICROSECONDS = 50  # to compare a row with the reviewed ones


def read_training_report(database: Database, served: Served) -> Report:
    return load_report(read_report(database, served.name, served.version))


def read_training_table(database: Database, served: Served) -> Table:
    return load_table(read_dataset(database, _dataset_of(database, served)))


def read_training_column(database: Database, served: Served, name: str) -> Table:
    return _read_column(database, _dataset_of(database, served), name)


def read_training_rows(
    database: Database, served: Served, rows: Sequence[int], names: Collection[str] | None = None
) -> Table:
    """A table of these rows alone. With `names`, only those columns."""
    return read_dataset_rows(database, _dataset_of(database, served), rows, names)


def review_scope(database: Database, served: Served) -> Scope:
    return Scope(served.name, _dataset_of(database, served), served.model.target)


def assess(context: Context, served: Served, report: Report, reviews: list[Review]) -> Assessment:
    return Assessment.of(served.model, report, reviews, _table_for_reviews(context, served))


def read_standing(context: Context, served: Served) -> Standing:
    database, reviews = context.database, None
    report = read_training_report(database, served)
    with suppress(ConflictError):  # the reviews went with the dataset
        reviews = read_reviews(database, review_scope(database, served))
    return find_standing(served.model, report, reviews, _table_for_reviews(context, served))


def _table_for_reviews(context: Context, served: Served) -> Callable[[], Table]:
    def read() -> Table:
        context.allowance.check_time(served.model.summary.rows * _REVIEW_MICROSECONDS)
        return read_training_table(context.database, served)

    return read


@lru_cache(maxsize=2)
def _read_column(database: Database, dataset: str, name: str) -> Table:
    """One column costs a read of the whole table, which never changes, so the next request reuses it."""
    return load_table(read_dataset(database, dataset), [name])


def _dataset_of(database: Database, served: Served) -> str:
    version = get_version(database, served.name, served.version)
    if version.request is None:
        raise ConflictError(
            f"This needs the rows that {served.reference} was trained on, and it was imported without them. "
            "Train it again here."
        )
    if version.dataset is None:
        raise ConflictError(
            f"This needs the rows that {served.reference} was trained on, and their dataset was deleted. "
            "Train again. Suspects without `values`, and margins without `round`, still work."
        )
    return version.dataset
