"""Rows for tests of the store and the sweeper, which never look inside a table or a model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sqlalchemy import func, select

from store.database import Database
from store.datasets import NewDataset
from store.jobs import Job, submit_job
from store.models import NewVersion
from store.schema import metadata

TABLE = NewDataset(b"table", rows=1, columns=[{"name": "x"}], warnings=[])
SUMMARY = {"target": "churned", "classes": ["no", "yes"], "features": [{"name": "x"}], "warnings": []}
MODEL = NewVersion(b"model", SUMMARY, b"report")
LONG, LAPSED = 600, -1  # leases


def submit(database: Database, **fields: Any) -> Job:
    usual = {"name": "churn", "request": {}, "dataset": TABLE, "warnings": [], "max_queued": 100}
    return submit_job(database, **usual | fields)


def count_rows(database: Database) -> dict[str, int]:
    """For each table that is not empty."""
    with database.read() as connection:
        counts = {
            name: connection.scalar(select(func.count()).select_from(table))
            for name, table in metadata.tables.items()
        }
    return {name: count for name, count in counts.items() if count}


def at_once(call: Callable[[], Any], times: int) -> list[Any]:
    """What each call returned or raised."""
    with ThreadPoolExecutor(times) as threads:
        futures = [threads.submit(call) for _ in range(times)]
    return [future.exception() or future.result() for future in futures]
