"""What is stored of the rows that a model was trained on."""

from app.serving.served import Served
from core.errors import ConflictError
from core.reports.report import Report, load_report
from core.tables.storage import load_table
from core.tables.table import Table
from store.database import Database
from store.datasets import read_dataset
from store.models import get_version, read_report


def read_training_report(database: Database, served: Served) -> Report:
    return load_report(read_report(database, served.name, served.version))


def read_training_table(database: Database, served: Served, names: list[str] | None = None) -> Table:
    """With `names`, only those columns."""
    dataset = get_version(database, served.name, served.version).dataset
    if dataset is None:
        raise ConflictError(
            f"This needs the rows that {served.reference} was trained on, and their dataset was deleted. "
            "Leave out `values` and `round`, or train again."
        )
    return load_table(read_dataset(database, dataset), names)
