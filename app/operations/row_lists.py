"""Lists of training rows, such as suspects, with their ids and values, as JSON or CSV."""

from contextlib import suppress
from typing import Any

import msgspec

from app.operations.context import Context
from app.operations.served import Served
from app.operations.training_rows import read_training_column, read_training_table
from app.wire.replies import CSV, Reply, named_apart
from softmargin.errors import ConflictError
from softmargin.tables.writing import write_csv

Columns = dict[str, list[Any]]


def rows_as_json(
    context: Context, served: Served, head: dict[str, Any], field: str, columns: Columns, *, values: bool
) -> Reply:
    """The fields of `head`, and then the rows in `field`."""
    id_column, cells = served.model.id_column, _cells(context, served, columns["row"], every_column=values)
    if id_column in cells:
        columns = {"row": columns["row"], "id": cells[id_column]} | columns
    if values:
        rows = zip(*cells.values(), strict=True)
        columns = columns | {"values": [dict(zip(cells, row, strict=True)) for row in rows]}
    record = msgspec.defstruct("Row", list(columns))  # far quicker to make than a dict
    listed = list(map(record, *columns.values()))
    return Reply(
        msgspec.json.encode({"model": served.reference, **head, "id_column": id_column, field: listed})
    )


def rows_as_csv(context: Context, served: Served, columns: Columns, title: str, *, values: bool) -> Reply:
    """The id follows the row's number, and the other values come last."""
    cells = _cells(context, served, columns["row"], every_column=values)
    names = dict(zip(cells, named_apart(cells, columns), strict=True))
    ids = {names[name]: cells[name] for name in cells if name == served.model.id_column}
    columns = {"row": columns["row"]} | ids | columns | {names[name]: cells[name] for name in cells}
    return csv_reply(served, write_csv(columns), title)


def csv_reply(served: Served, body: bytes, title: str) -> Reply:
    disposition = f'attachment; filename="{served.name}-{served.version}-{title}.csv"'
    return Reply(
        body, CSV, headers=(("softmargin-model", served.reference), ("content-disposition", disposition))
    )


def _cells(context: Context, served: Served, rows: list[int], *, every_column: bool) -> Columns:
    if every_column:
        table = read_training_table(context.database, served)
        return {name: table.values(name, rows) for name in table.names}
    if id_column := served.model.id_column:
        with suppress(ConflictError):  # a ranking outlives the table, and its ids do not
            table = read_training_column(context.database, served, id_column)
            return {id_column: table.values(id_column, rows)}
    return {}
