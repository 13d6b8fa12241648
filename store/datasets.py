"""Uploaded tables. Each upload is a dataset, and datasets with the same content share one stored table."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, exists, insert, select

from softmargin.errors import NotFoundError
from softmargin.tables.storage import load_rows
from softmargin.tables.table import RowNumbers, Table
from store.chunks import read_chunks, read_range, write_chunks
from store.database import Database, lock
from store.records import Page, read_page, select_fields
from store.schema import datasets, table_chunks, tables, versions


@dataclass(frozen=True)
class NewDataset:
    data: bytes
    rows: int
    columns: list[dict[str, Any]]
    warnings: list[str]
    name: str | None = None


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str | None
    table_id: str  # the owner of its chunks
    rows: int
    columns: list[dict[str, Any]]
    warnings: list[str]
    size: int
    created_at: datetime


_DATASETS = select_fields(datasets, Dataset)


def add_dataset(database: Database, new: NewDataset) -> Dataset:
    with database.write() as connection:
        return find_dataset(connection, insert_dataset(connection, new))


def get_dataset(database: Database, dataset_id: str) -> Dataset:
    with database.read() as connection:
        return find_dataset(connection, dataset_id)


def read_dataset(database: Database, dataset_id: str) -> bytes:
    with database.read() as connection:
        return read_chunks(connection, table_chunks, find_dataset(connection, dataset_id).table_id)


def read_dataset_rows(
    database: Database, dataset_id: str, rows: RowNumbers, names: Collection[str] | None = None
) -> Table:
    """A table of these rows alone, for which only the blocks that hold them are fetched."""
    with database.read() as connection:
        table_id = find_dataset(connection, dataset_id).table_id
        return load_rows(partial(read_range, connection, table_chunks, table_id), rows, names)


def list_datasets(database: Database, *, limit: int, offset: int = 0) -> Page[Dataset]:
    """The newest first."""
    with database.read() as connection:
        return read_page(connection, _DATASETS.order_by(datasets.c.serial.desc()), Dataset, limit, offset)


def list_dataset_models(database: Database, dataset_ids: Collection[str]) -> dict[str, list[str]]:
    """For each dataset, the versions that were trained on it, as NAME@VERSION."""
    query = select(versions.c.dataset, versions.c.name, versions.c.version)
    query = query.where(versions.c.dataset.in_(dataset_ids)).order_by(versions.c.name, versions.c.version)
    models: dict[str, list[str]] = {dataset_id: [] for dataset_id in dataset_ids}
    with database.read() as connection:
        for dataset_id, name, version in connection.execute(query):
            models[dataset_id].append(f"{name}@{version}")
    return models


def insert_dataset(connection: Connection, new: NewDataset) -> str:
    dataset_id, table_id = uuid4().hex, hashlib.sha256(new.data).hexdigest()
    lock(connection, f"table {table_id}")
    if not connection.scalar(select(exists().where(tables.c.id == table_id))):
        connection.execute(insert(tables).values(id=table_id))
        write_chunks(connection, table_chunks, table_id, new.data)
    row = {"id": dataset_id, "name": new.name, "table_id": table_id, "size": len(new.data)}
    connection.execute(
        insert(datasets).values(**row, rows=new.rows, columns=new.columns, warnings=new.warnings)
    )
    return dataset_id


def find_dataset(connection: Connection, dataset_id: str, *, for_update: bool = False) -> Dataset:
    query = _DATASETS.where(datasets.c.id == dataset_id)
    row = connection.execute(query.with_for_update() if for_update else query).first()
    if row is None:
        raise NotFoundError(f"There is no dataset {dataset_id!r}.")
    return Dataset(*row)
