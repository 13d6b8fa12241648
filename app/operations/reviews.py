"""Taking reviews, offering rows for review, and the mended table."""

from typing import Any

from pydantic import Field

from app.operations.context import Context
from app.operations.row_lists import csv_reply, rows_as_csv, rows_as_json
from app.operations.served import Served
from app.operations.training_rows import (
    assess,
    read_training_column,
    read_training_report,
    read_training_table,
    review_scope,
)
from app.wire.contents import unpack
from app.wire.replies import Reply
from app.wire.upload import Upload
from softmargin.errors import InvalidInputError
from softmargin.fields import validate
from softmargin.reviews.answers import Answer, blank_answers, check_answers, read_answers
from softmargin.reviews.ids import RowsById, require_id_column
from softmargin.reviews.mending import mended_frame
from softmargin.reviews.record import FirstPass
from softmargin.tables.number_styles import as_written
from softmargin.tables.options import ReadOptions
from softmargin.tables.writing import write_csv
from store.datasets import get_dataset
from store.reviews import read_reviews, save_reviews


class ReviewFields(ReadOptions):
    reviews: list[Answer] | None = Field(None, description="In place of a table with `reviewed_label`.")


def take_reviews(context: Context, served: Served, upload: Upload) -> dict[str, Any]:
    database, limits, model = context.database, context.settings.limits, served.model
    report, scope = read_training_report(database, served), review_scope(database, served)
    first_pass = FirstPass.require(model, report)
    contents = unpack(upload, limits)
    fields = validate(ReviewFields, contents.fields)
    if (fields.reviews is None) == (contents.file is None):
        raise InvalidInputError("Send either a list in `reviews`, or a table with a column 'reviewed_label'.")
    answers = fields.reviews
    if answers is None:
        columns = [column["name"] for column in get_dataset(database, scope.dataset).columns]
        answers = read_answers(contents.table(fields, limits), model.id_column, columns)

    def read_ids() -> RowsById:
        name = require_id_column(model)
        return RowsById(read_training_column(database, served, name).cells(name))

    batch = check_answers(answers, first_pass, read_ids)
    # Assessed before it is stored, so that a request which fails has stored nothing.
    known = {review.row: review for review in read_reviews(database, scope)}
    known |= {review.row: review.after(known.get(review.row)) for review in batch}
    totals = assess(context, served, report, list(known.values())).totals()
    save_reviews(database, scope, batch)
    return {"model": served.reference, "stored": len(batch), **totals}


def next_rows(context: Context, served: Served, *, limit: int, as_csv: bool) -> Reply:
    database = context.database
    report = read_training_report(database, served)
    assessment = assess(context, served, report, read_reviews(database, review_scope(database, served)))
    queue = assessment.queue(limit)
    if as_csv:
        return rows_as_csv(context, served, queue | blank_answers(len(queue["row"])), "queue", values=True)
    head = {"classes": assessment.first_pass.classes, **assessment.totals()}
    return rows_as_json(context, served, head, "rows", queue, values=True)


def mended_table(context: Context, served: Served, *, exact: bool) -> Reply:
    database = context.database
    reviews = read_reviews(database, review_scope(database, served))
    table = read_training_table(database, served)
    frame = as_written(mended_frame(table, served.model.target, reviews), table.styles)
    return csv_reply(served, frame.write_csv().encode() if exact else write_csv(frame.to_dict()), "table")
