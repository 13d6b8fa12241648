"""The ranking of training rows by how probably their labels are wrong, as JSON or CSV."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from app.operations.context import Context
from app.operations.served import Served
from app.operations.training_rows import read_training_column, read_training_report, read_training_table
from app.wire.replies import CSV, Reply, named_apart
from softmargin.errors import ConflictError
from softmargin.reports.suspects import (
    Findings,
    count_confusions,
    filter_suspects,
    rank_labellers,
    rank_suspects,
)
from softmargin.tables.writing import write_csv

Columns = dict[str, list[Any]]


class Asked(NamedTuple):
    limit: int
    offset: int
    label: str | None
    min_score: float
    values: bool
    as_csv: bool


def ranked(context: Context, served: Served, asked: Asked) -> Reply:
    model = served.model
    report = read_training_report(context.database, served)
    findings = Findings.of(report)
    places = filter_suspects(findings, model.classes, asked.label, asked.min_score)
    ranking = rank_suspects(report, findings, model.classes, places, asked.limit, asked.offset)
    cells = _cells(context, served, ranking["row"], every_column=asked.values)
    ids = cells.get(model.id_column) if model.id_column else None
    if asked.as_csv:
        return _csv_reply(served, ranking, cells)

    columns = ranking if ids is None else {"row": ranking["row"], "id": ids} | ranking
    if asked.values:
        columns |= {
            "values": [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
        }
    suspect = msgspec.defstruct("Suspect", list(columns))  # far quicker to make than a dict
    has_noise_model = report.probabilities is not None
    names_in = partial(_labellers_in, context, served)
    answer = {
        "model": served.reference,
        "estimated_noise": model.summary.estimated_noise,
        "noise_range": model.summary.noise_range,
        "confusions": count_confusions(findings, model.classes) if has_noise_model else None,
        "labellers": rank_labellers(report, findings, names_in) if has_noise_model else None,
        "id_column": model.id_column,
        "total": len(places),
        "suspects": list(map(suspect, *columns.values())),
    }
    return Reply(msgspec.json.encode(answer))


def _cells(context: Context, served: Served, rows: list[int], *, every_column: bool) -> Columns:
    if every_column:
        table = read_training_table(context.database, served)
        return {name: table.values(name, rows) for name in table.names}
    if id_column := served.model.id_column:
        with suppress(ConflictError):  # the ranking outlives the table, and its ids do not
            table = read_training_column(context.database, served, id_column)
            return {id_column: table.values(id_column, rows)}
    return {}


def _labellers_in(context: Context, served: Served, rows: list[int]) -> list[Any]:
    name = served.model.summary.labeller or ""
    try:
        return read_training_column(context.database, served, name).values(name, rows)
    except ConflictError:  # their names went with the table
        return [None] * len(rows)


def _csv_reply(served: Served, ranking: Columns, cells: Columns) -> Reply:
    """The id follows the row's number, and the other values come last."""
    names = dict(zip(cells, named_apart(cells, ranking), strict=True))
    ids = {names[name]: cells[name] for name in cells if name == served.model.id_column}
    columns = {"row": ranking["row"]} | ids | ranking | {names[name]: cells[name] for name in cells}
    disposition = f'attachment; filename="{served.name}-{served.version}-suspects.csv"'
    headers = ("softmargin-model", served.reference), ("content-disposition", disposition)
    return Reply(write_csv(columns), CSV, headers=headers)
