"""What is stored of the rows that a model was trained on."""

from functools import lru_cache

from app.operations.served import Served
from softmargin.errors import ConflictError
from softmargin.reports.report import Report, load_report
from softmargin.tables.storage import load_table
from softmargin.tables.table import Table
from store.database import Database
from store.datasets import read_dataset
from store.models import get_version, read_report


def read_training_report(database: Database, served: Served) -> Report:
    return load_report(read_report(database, served.name, served.version))


def read_training_table(database: Database, served: Served) -> Table:
    return load_table(read_dataset(database, _dataset_of(database, served)))


def read_training_column(database: Database, served: Served, name: str) -> Table:
    return _read_column(database, _dataset_of(database, served), name)


@lru_cache(maxsize=2)
def _read_column(database: Database, dataset: str, name: str) -> Table:
    """One column costs a read of the whole table, which never changes, so the next page reuses it."""
    return load_table(read_dataset(database, dataset), [name])


def _dataset_of(database: Database, served: Served) -> str:
    dataset = get_version(database, served.name, served.version).dataset
    if dataset is None:
        raise ConflictError(
            f"This needs the rows that {served.reference} was trained on, and their dataset was deleted. "
            "Leave out `values` and `round`, or train again."
        )
    return dataset
