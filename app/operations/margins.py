"""Margin reports, on a model's training table or on posted rows."""

from typing import Literal

import msgspec
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from app.operations.batch import TableBatch
from app.operations.context import Context
from app.operations.scoring import score
from app.operations.served import Served
from app.operations.training_rows import read_training_report, read_training_table
from app.wire.contents import unpack
from app.wire.replies import SVG, Reply
from app.wire.upload import Upload
from softmargin.arrays import Floats, Ints
from softmargin.errors import ConflictError, InvalidInputError
from softmargin.features.labels import encode_labels
from softmargin.fields import validate
from softmargin.model.scorer import margins_of
from softmargin.reports.margins import MarginReport, describe_margins
from softmargin.reports.plot import draw_margins
from softmargin.reports.theory import margin_bound
from softmargin.tables.options import ReadOptions


class View(BaseModel):
    round: int | None = Field(None, ge=1, description="The ensemble as it was after this many rounds.")
    format: Literal["json", "svg"] = "json"


class StoredRows(View):
    model_config = ConfigDict(extra="forbid")  # or a mistyped `round` would describe the last one

    on: Literal["training", "validation"] = Field(
        "training", description="`validation` scores each row by models that did not see it."
    )


class PostedRows(ReadOptions, View):
    target: str | None = Field(None, description="The column of labels, if it is not named as in training.")


class Margins(MarginReport):
    model: str
    on: Literal["training", "validation", "posted"]
    round: int | None


class MarginsOfRows(Margins):
    margins: list[float | None] = Field(description="One for each row, in order; null where it has no label.")
    warnings: list[str]


def of_stored_rows(context: Context, served: Served, asked: StoredRows) -> Reply:
    model = served.model
    if asked.on == "validation" and asked.round is not None:
        raise InvalidInputError(
            "`round` does not go with on=validation: only the final votes of folds are kept."
        )
    report = read_training_report(context.database, served)
    margins = report.validation_margins if asked.on == "validation" else report.margins
    if margins is None:
        raise ConflictError(
            f"{served.reference} was trained with `folds: 0`, so it has no validation margins."
        )
    is_final = asked.round in (None, model.rounds)
    if not is_final:
        batch = TableBatch(read_training_table(context.database, served), report.rows)
        margins, _ = _margins(context, served, batch, report.labels, asked)
    described = describe_margins(
        margins,
        report.labels,
        model.classes,
        weights=report.weights,
        rows=report.rows,
        influence=report.influence if is_final else None,
        bound=margin_bound(model, asked.round) if asked.on == "training" else None,
    )
    return _reply(served, described, asked.on, asked)


def of_posted_rows(context: Context, served: Served, upload: Upload) -> Reply:
    model, limits = served.model, context.settings.limits
    contents = unpack(upload, limits)
    asked = validate(PostedRows, contents.fields)
    table = contents.table(asked, limits, expected=model.encoder.names)
    rows, labels, unlabelled = encode_labels(table, asked.target or model.target, model.classes)
    margins, warnings = _margins(context, served, TableBatch(table, rows), labels, asked)

    of_each_row = np.full(table.rows, np.nan)  # NaN is written as null
    of_each_row[rows] = margins
    described = describe_margins(margins, labels, model.classes, rows=rows)
    return _reply(
        served, described, "posted", asked, margins=of_each_row.tolist(), warnings=warnings + unlabelled
    )


def _margins(
    context: Context, served: Served, batch: TableBatch, labels: Ints, view: View
) -> tuple[Floats, list[str]]:
    context.allowance.check_time(served.microseconds(batch))
    result = score(served, batch, rounds=view.round)
    return margins_of(result.prediction.vote_columns, labels), result.warnings


def _reply(served: Served, described: MarginReport, on: str, view: View, **more: object) -> Reply:
    if view.format == "svg":
        title = f"{served.reference}, {on} rows" + (f", after round {view.round}" if view.round else "")
        return Reply(draw_margins(described, title).encode(), SVG)
    answer = {"model": served.reference, "on": on, "round": view.round} | described.model_dump() | more
    return Reply(msgspec.json.encode(answer))
