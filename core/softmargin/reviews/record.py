"""One review, and what a review is set against."""

from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np

from softmargin.arrays import Label
from softmargin.errors import ConflictError
from softmargin.model.model import Model
from softmargin.model.summary import ReviewCounts
from softmargin.reports.report import Report, dump_report, load_report


class Review(msgspec.Struct, frozen=True, gc=False):
    row: int
    label: Label | None  # None drops the row
    was: Label  # what the table said when the row was first reviewed
    spot_check_weight: float = 0.0  # above zero if it was a spot check of an older table

    def after(self, earlier: Self | None) -> Self:
        """This review in place of an earlier one of its row."""
        return self if earlier is None else msgspec.structs.replace(earlier, label=self.label)


def count_reviews(reviews: Sequence[Review]) -> ReviewCounts:
    dropped = sum(review.label is None for review in reviews)
    changed = sum(review.label != review.was for review in reviews)
    return ReviewCounts(reviewed=len(reviews), corrected=changed - dropped, dropped=dropped)


class FirstPass(msgspec.Struct, frozen=True):
    """The report of a training on the labels as they were given.

    A retrained version keeps one beside its own report, and judges rows by it. Its own votes have learnt from
    our guesses at the labels, and would only confirm them.
    """

    report: Report
    classes: list[Label]

    @classmethod
    def of(cls, model: Model, report: Report) -> Self | None:
        if report.first_pass is not None:
            return cls.load(report.first_pass.data)
        return None if report.probabilities is None else cls(report, model.classes)

    @classmethod
    def require(cls, model: Model, report: Report) -> Self:
        if first_pass := cls.of(model, report):
            return first_pass
        if not model.summary.folds:
            raise ConflictError(
                "Reviews need cross-validation, and this model has none. Retrain it with folds."
            )
        raise ConflictError(
            "This model is from a release that had no reviews. Retrain it, and review that version."
        )

    def dump(self) -> bytes:
        return msgspec.msgpack.encode([dump_report(self.report), self.classes])

    @classmethod
    def load(cls, data: bytes | memoryview) -> Self:
        report, classes = msgspec.msgpack.decode(data)
        return cls(load_report(report), classes)

    def positions(self, reviews: Sequence[Review]) -> list[int]:
        """The place of each review's row among the training rows, or -1 if it is none of them."""
        known, rows = self.report.rows, [review.row for review in reviews]
        places = np.searchsorted(known, rows).clip(max=len(known) - 1)
        return np.where(known[places] == rows, places, -1).tolist()
