"""Reviews as people send them, in a list or in a file. One bad answer refuses them all."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, model_validator

from softmargin.arrays import Label
from softmargin.errors import InvalidInputError
from softmargin.features.classes import find_classes
from softmargin.reviews.given import DROP, REVIEWED_LABEL
from softmargin.reviews.ids import RowsById
from softmargin.reviews.record import FirstPass, Review
from softmargin.tables.cells import cell_text, clean_text, quote, quote_some, value_key
from softmargin.tables.table import Table

_YES, _NO = {"true", "1", "yes", "y", "x"}, {"", "false", "0", "no", "n"}


class Answer(BaseModel):
    """Names a row by `row` or `id`, and gives either its right `label` or `drop`."""

    model_config = ConfigDict(extra="forbid")

    row: StrictInt | None = Field(None, description="Its number in the training table, from 0.")
    id: Label | None = Field(None, description="Its value in the id column.")
    label: Label | None = Field(None, description="The right label. The row's own label confirms it.")
    drop: StrictBool = Field(False, description="Leaves the row out of the table and of retraining.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.row is None and self.id is None:
            raise ValueError("a review needs a `row` or an `id`")
        if self.drop == (self.label is not None):
            raise ValueError("a review needs either a `label` or `drop: true`")
        return self


def blank_answers(rows: int) -> dict[str, list[None]]:
    """The columns that a queue's file has for a reviewer to fill in."""
    return {REVIEWED_LABEL: [None] * rows, DROP: [None] * rows}


def read_answers(file: Table, id_column: str | None, training_columns: Sequence[str]) -> list[Answer]:
    """The answers in a queue's file, or in any table with `reviewed_label`. A blank is no answer."""

    def column(name: str | None) -> list[Any]:
        found = file.find(name)
        return file.cells(found).to_list() if found else [None] * file.rows

    def ours(name: str) -> str | None:
        # In a copy of the user's own table, a column of that name is the user's.
        return file.find(name) if name not in training_columns or file.find("suggested") else None

    row_column = ours("row")
    spellings = (f"table.{id_column}", id_column, ours("id")) if id_column else ()
    id_name = next(filter(None, map(file.find, spellings)), None)
    if not file.find(REVIEWED_LABEL):
        raise InvalidInputError(
            f"The file has no column '{REVIEWED_LABEL}'. Put the right labels in one, and leave it blank "
            "for the rows that were not reviewed. A column 'label' is never taken for a review."
        )
    if not row_column and not id_name:
        wanted = f"'row' or {quote(id_column)}" if id_column else "'row'"
        raise InvalidInputError(f"The file has no column {wanted}, to say which rows were reviewed.")

    answers = []
    cells = zip(column(row_column), column(id_name), column(REVIEWED_LABEL), column(ours(DROP)), strict=True)
    for number, (row, row_id, label, drop) in enumerate(cells):
        label, drop = _unless_blank(label), value_key(drop).lower()
        if drop not in _YES | _NO:
            raise _bad_row(number, f"has {quote(drop)} in '{DROP}'. Write 'yes', or leave it blank")
        if label is None and drop in _NO:
            continue
        if label is not None and drop in _YES:
            raise _bad_row(number, f"has both '{REVIEWED_LABEL}' and '{DROP}'. Leave one blank")
        row, row_id = value_key(row), _unless_blank(row_id)
        if not (row.isdecimal() and len(row) < 19 if row else row_id is not None):
            raise _bad_row(number, f"has {quote(row)} where the number of a row, or its id, should be")
        answers.append(Answer(row=int(row) if row else None, id=row_id, label=label, drop=drop in _YES))
    return answers


def check_answers(
    answers: Sequence[Answer], first_pass: FirstPass, read_ids: Callable[[], RowsById]
) -> list[Review]:
    """`read_ids` is called only if some answer has an id."""
    ids = read_ids() if any(answer.id is not None for answer in answers) else None
    report, classes = first_pass.report, first_pass.classes
    found: dict[str, Label] = {}
    reviews: dict[int, Review] = {}
    for answer in answers:
        row = _find_row(answer, ids)
        position = bisect_left(report.rows, row) if 0 <= row <= int(report.rows[-1]) else None
        if position is None or report.rows[position] != row:
            raise InvalidInputError(
                f"There is no row {row} to review. The model was trained on the rows from {report.rows[0]} "
                f"to {report.rows[-1]} that have a label and a weight. No review was stored."
            )
        text = cell_text(answer.label)
        if not answer.drop and text not in found:
            found[text] = _find_class(text, row, classes)
        review = Review(row, None if answer.drop else found[text], classes[report.labels[position]])
        if reviews.setdefault(row, review) != review:
            raise InvalidInputError(f"Row {row} has two reviews that disagree. No review was stored.")
    return list(reviews.values())


def _find_row(answer: Answer, ids: RowsById | None) -> int:
    named = ids.find(answer.id) if ids and answer.id is not None else []
    if answer.row is None:
        if len(named) != 1:
            count = f"{len(named):,} rows have" if named else "No row has"
            raise InvalidInputError(
                f"{count} the id {quote(answer.id)}. Give its `row`. No review was stored."
            )
        return named[0]
    # An id that names no row is no objection: spreadsheets round long ones, and strip leading zeros.
    if named and answer.row not in named:
        raise InvalidInputError(
            f"The id {quote(answer.id)} is in row {named[0]} of this version's table, not {answer.row}. "
            "Send the reviews to the version that offered the rows, or leave `row` out. No review was stored."
        )
    return answer.row


def _find_class(text: str, row: int, classes: Sequence[Label]) -> Label:
    # Our CSV puts an apostrophe before a label such as "-ve", and people copy it along.
    for place in find_classes([text, text.removeprefix("'")], classes):
        if place is not None:
            return classes[place]
    raise InvalidInputError(
        f"The review of row {row} gives {quote(text)}, which is none of the model's classes: "
        f"{quote_some(classes, 10)}. No review was stored."
    )


def _unless_blank(cell: Any) -> str | None:
    return None if cell != cell else clean_text(cell_text(cell)) or None


def _bad_row(number: int, fault: str) -> InvalidInputError:
    return InvalidInputError(f"Row {number} of the file {fault}. No review was stored.")
