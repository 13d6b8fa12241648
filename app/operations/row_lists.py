"""Lists of training rows, such as suspects, with their ids and values, as JSON or CSV."""

from typing import Any

import msgspec

from app.operations.context import Context
from app.operations.served import Served
from app.operations.training_rows import read_training_rows
from app.wire.replies import CSV, Reply
from softmargin.errors import ConflictError
from softmargin.tables.names import named_apart
from softmargin.tables.writing import write_csv

Columns = dict[str, list[Any]]


def rows_as_json(
    context: Context, served: Served, head: dict[str, Any], field: str, columns: Columns, *, values: bool
) -> Reply:
    """The fields of `head`, and then the rows in `field`."""
    id_column = served.model.id_column
    places, cells = _look_up(context, served, columns["row"], every_column=values)
    columns = places | ({"id": cells[id_column]} if id_column in cells else {}) | columns
    if values:
        rows = zip(*cells.values(), strict=True)
        columns = columns | {"values": [dict(zip(cells, row, strict=True)) for row in rows]}
    record = msgspec.defstruct("Row", list(columns))  # far quicker to make than a dict
    listed = list(map(record, *columns.values()))
    return Reply(
        msgspec.json.encode({"model": served.reference, **head, "id_column": id_column, field: listed})
    )


def rows_as_csv(context: Context, served: Served, columns: Columns, title: str, *, values: bool) -> Reply:
    """The id follows the row's number, the line follows the given columns, and the other values come last."""
    places, cells = _look_up(context, served, columns["row"], every_column=values)
    columns = columns | places
    names = dict(zip(cells, named_apart(cells, columns), strict=True))
    ids = {names[name]: cells[name] for name in cells if name == served.model.id_column}
    columns = {"row": columns["row"]} | ids | columns | {names[name]: cells[name] for name in cells}
    return csv_reply(served, write_csv(columns), title)


def csv_reply(served: Served, body: bytes, title: str) -> Reply:
    disposition = f'attachment; filename="{served.name}-{served.version}-{title}.csv"'
    return Reply(
        body, CSV, headers=(("softmargin-model", served.reference), ("content-disposition", disposition))
    )


def _look_up(
    context: Context, served: Served, rows: list[int], *, every_column: bool
) -> tuple[Columns, Columns]:
    """The rows' places in their file, and their cells."""
    id_column, places = served.model.id_column, {"row": rows}
    names = None if every_column else [id_column or served.model.target]
    try:
        table = read_training_rows(context.database, served, rows, names)
    except ConflictError:  # a ranking outlives the table, and its ids and lines do not
        if every_column:
            raise
        return places, {}
    cells = {name: table.values(name) for name in table.names if every_column}
    if id_column:
        cells[id_column] = table.ids(id_column)
    lines = table.line_numbers()
    return places if lines is None else places | {"line": lines}, cells
