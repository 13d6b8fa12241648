"""All that a retraining takes from the version before it, fixed when it is asked for."""

from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np

from softmargin.arrays import Ints, Label
from softmargin.errors import InvalidInputError
from softmargin.features.classes import find_classes
from softmargin.features.labels import read_labels
from softmargin.limits import ANY_SIZE
from softmargin.model.model import Model
from softmargin.reports.report import Report
from softmargin.reviews.ids import follow_rows
from softmargin.reviews.record import FirstPass, Review
from softmargin.reviews.spot_checks import find_spot_checks
from softmargin.tables.cells import count_of, quote
from softmargin.tables.table import Table
from softmargin.training.request import TrainRequest


class Earlier(msgspec.Struct, frozen=True):
    """The version that is retrained."""

    model: Model
    report: Report
    table: Table | None  # None once it is deleted, and its reviews with it
    request: TrainRequest
    reference: str | None = None  # its name in a service


class FrozenReviews(msgspec.Struct, frozen=True):
    reviews: list[Review]  # by their rows in the table to train on
    first_pass: bytes | None  # None if the table or the request has changed, so that it must be made anew
    earlier_model: str | None
    earlier_classes: list[Label]
    earlier_answers: bytes  # int32 for each row of the table: that version's class out of fold, or -1

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def load(cls, data: bytes) -> Self:
        return msgspec.msgpack.decode(data, type=cls)


def freeze_reviews(
    earlier: Earlier,
    reviews: Sequence[Review],
    request: TrainRequest,
    table: Table,
    table_reviews: Sequence[Review] = (),
) -> tuple[FrozenReviews, list[str]]:
    """With warnings. `table` is the earlier version's own, or a newer one, which may have reviews too."""
    model, report = earlier.model, earlier.report
    first_pass, warnings = FirstPass.of(model, report), list[str]()
    if not reviews and not table_reviews:
        return FrozenReviews([], None, None, [], b""), warnings
    if (target := table.find(request.target)) != table.find(model.target) or target is None:
        raise InvalidInputError(
            f"The reviews are of {quote(model.target)}, so retraining needs that column as its target. "
            "For another target, train afresh."
        )

    rows: Ints = np.arange(table.rows)
    if earlier.table is None or not table.frame.equals(earlier.table.frame):
        rows = np.full(report.rows[-1] + 1, -1)
        if earlier.table and reviews:
            rows = follow_rows(model, earlier.table, table, request.id_column or model.id_column)
        followed = _follow(_with_spot_checks(reviews, first_pass), rows, table, target)
        if lost := len(reviews) - len(followed):
            warnings.append(
                f"Left behind {count_of(lost, 'review')}: the newer table has no single row with the id, "
                "has no label there, or lacks the class."
            )
        reviews, first_pass = followed, None
    reviews = list({review.row: review for review in (*reviews, *table_reviews)}.values())
    if request.model_dump() != earlier.request.model_dump():
        first_pass = None

    answers = np.full(table.rows, -1, np.int32)
    if report.answers is not None:
        kept = rows[report.rows] >= 0
        answers[rows[report.rows[kept]]] = report.answers[kept]
    dumped = first_pass.dump() if first_pass else None
    return FrozenReviews(reviews, dumped, earlier.reference, model.classes, answers.tobytes()), warnings


def _with_spot_checks(reviews: Sequence[Review], first_pass: FirstPass | None) -> Sequence[Review]:
    """A newer table has another random order, so each review must say whether it was a spot check."""
    if first_pass is None:
        return reviews
    weights = find_spot_checks(first_pass, reviews).weights
    return [
        msgspec.structs.replace(review, spot_check_weight=float(weights[at]) if at >= 0 else 0.0)
        for review, at in zip(reviews, first_pass.positions(reviews), strict=True)
    ]


def _follow(reviews: Sequence[Review], rows: Ints, table: Table, target: str) -> list[Review]:
    classes, given = read_labels(table, target, ANY_SIZE)[0]
    # As the newer table spells them: a CSV file has "true" where Parquet has a boolean.
    names = list({name for review in reviews for name in (review.label, review.was) if name is not None})
    places = zip(names, find_classes(names, classes), strict=True)
    spelt: dict[Label | None, Label] = {name: classes[place] for name, place in places if place is not None}
    # The spot checks were drawn from the older rows, and say the less the more new ones there are.
    covered = float(np.count_nonzero(rows >= 0) / table.rows)
    return [
        Review(int(row), spelt.get(label), spelt.get(was, was), covered * weight)
        for older_row, label, was, weight in map(msgspec.structs.astuple, reviews)
        if (row := rows[older_row]) >= 0 and given[row] >= 0 and (label is None or label in spelt)
    ]
