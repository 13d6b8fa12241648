"""A stored table's columns, as training would find them."""

from app.operations.allowance import CELL_MICROSECONDS
from app.operations.context import Context
from softmargin.features.preview import Preview, preview_columns
from softmargin.tables.storage import load_table
from store.datasets import get_dataset, read_dataset


def preview_dataset(context: Context, dataset_id: str) -> Preview:
    stored = get_dataset(context.database, dataset_id)
    context.allowance.check_time(stored.rows * len(stored.columns) * CELL_MICROSECONDS)
    return preview_columns(load_table(read_dataset(context.database, dataset_id)))
