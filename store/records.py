"""Rows as dataclasses, singly and in pages."""

from dataclasses import dataclass, fields
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, Select, Table, func, select

Record = TypeVar("Record")


@dataclass(frozen=True)
class Page(Generic[Record]):
    items: list[Record]
    total: int


def select_fields(table: Table, record: Any) -> Select:
    """Selects the columns that are named by the fields of a dataclass."""
    return select(*(table.c[field.name] for field in fields(record)))


def read_page(
    connection: Connection, query: Select, record: type[Record], limit: int, offset: int
) -> Page[Record]:
    total = connection.execute(select(func.count()).select_from(query.order_by(None).subquery())).scalar_one()
    # Bounding both by the total keeps absurd values from overflowing the database's integers.
    rows = connection.execute(query.limit(min(limit, total)).offset(min(offset, total)))
    return Page([record(*row) for row in rows], total)
