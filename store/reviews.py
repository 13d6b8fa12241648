"""Reviews of training rows. They belong to a dataset and a target, and go when the dataset goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, FromClause, Select, delete, exists, insert, select

from softmargin.arrays import Label
from softmargin.errors import ConflictError, NotFoundError
from softmargin.reviews.record import Review
from store.chunks import read_chunks, write_chunks
from store.database import Database
from store.datasets import find_dataset
from store.records import Page, read_page
from store.schema import datasets, frozen_review_chunks, reviews, versions

_ROWS_AT_ONCE = 10_000  # a statement takes only so many parameters


@dataclass(frozen=True)
class Scope:
    """Whose reviews a version sees: its dataset's, and those of equal tables sent under the same name."""

    name: str
    dataset: str
    target: str

    def covers(self, table: FromClause) -> ColumnElement[bool]:
        own = select(datasets.c.table_id).where(datasets.c.id == self.dataset).scalar_subquery()
        of_name = select(versions.c.dataset).where(versions.c.name == self.name)
        equal = datasets.alias()
        others = select(equal.c.id).where(equal.c.table_id == own, equal.c.id.in_(of_name))
        return (table.c.target == self.target) & (
            (table.c.dataset == self.dataset) | table.c.dataset.in_(others)
        )


@dataclass(frozen=True)
class StoredReview:
    row: int
    label: Label | None
    was: Label
    reviewed_at: datetime


@dataclass(frozen=True)
class JobReviews:
    """What a retraining job takes along."""

    frozen: bytes
    target: str
    followed: list[Review]  # to be kept for the job's dataset, if that is not where they were made


def save_reviews(database: Database, scope: Scope, batch: Sequence[Review]) -> None:
    """All or none. A second review of a row replaces the first, and keeps what the table said at first."""
    with database.write() as connection:
        find_dataset(connection, scope.dataset, for_update=True)  # so batches take turns
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            part = batch[start : start + _ROWS_AT_ONCE]
            these = reviews.c.row.in_([review.row for review in part])
            earlier = {review.row: review for review in _read(connection, scope, these)}
            own = (reviews.c.dataset == scope.dataset) & (reviews.c.target == scope.target)
            connection.execute(delete(reviews).where(own, these))
            _insert(connection, scope, [review.after(earlier.get(review.row)) for review in part])


def read_reviews(database: Database, scope: Scope) -> list[Review]:
    with database.read() as connection:
        return _read(connection, scope)


def list_reviews(database: Database, scope: Scope, *, limit: int, offset: int = 0) -> Page[StoredReview]:
    """The newest first."""
    query = _latest(scope, "row", "label", "was", "reviewed_at").order_by(reviews.c.serial.desc())
    with database.read() as connection:
        return read_page(connection, query, StoredReview, limit, offset)


def delete_review(database: Database, scope: Scope, row: int) -> None:
    with database.write() as connection:
        find_dataset(connection, scope.dataset, for_update=True)
        if not connection.execute(
            delete(reviews).where(scope.covers(reviews), reviews.c.row == row)
        ).rowcount:
            raise NotFoundError(f"Row {row} has no review.")


def require_one_table(database: Database, name: str) -> None:
    """A row's number means nothing unless it is clear of which table."""
    tables = select(datasets.c.table_id).join(versions).where(versions.c.name == name).distinct().limit(2)
    with database.read() as connection:
        if len(connection.scalars(tables).all()) > 1:
            raise ConflictError(
                f"The versions of {name!r} have different tables, so a row could be of either. "
                f"Name the version that offered it, as in {name}@1."
            )


def insert_job_reviews(connection: Connection, job: str, name: str, dataset: str, new: JobReviews) -> None:
    write_chunks(connection, frozen_review_chunks, job, new.frozen)
    if new.followed:
        scope = Scope(name, dataset, new.target)
        known = {review.row for review in _read(connection, scope)}
        _insert(connection, scope, [review for review in new.followed if review.row not in known])


def read_frozen_reviews(database: Database, job: str) -> bytes:
    """No bytes unless the job is a retraining that has yet to end."""
    with database.read() as connection:
        return read_chunks(connection, frozen_review_chunks, job)


def _latest(scope: Scope, *columns: str) -> Select:
    later = reviews.alias()
    is_replaced = exists().where(
        scope.covers(later), later.c.row == reviews.c.row, later.c.serial > reviews.c.serial
    )
    return select(*reviews.c[*columns]).where(scope.covers(reviews), ~is_replaced)


def _read(connection: Connection, scope: Scope, *conditions: ColumnElement[bool]) -> list[Review]:
    query = _latest(scope, *Review.__struct_fields__).where(*conditions).order_by(reviews.c.row)
    return [Review(*row) for row in connection.execute(query)]


def _insert(connection: Connection, scope: Scope, batch: Sequence[Review]) -> None:
    if batch:
        owner = {"dataset": scope.dataset, "target": scope.target}
        connection.execute(insert(reviews), [owner | asdict(review) for review in batch])
