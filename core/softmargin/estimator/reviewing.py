"""Reviews of the training rows, kept by the classifier itself."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from softmargin.blas import one_blas_thread
from softmargin.errors import InvalidInputError, NotFoundError
from softmargin.estimator.fitted import warn
from softmargin.estimator.fitting import Fitting
from softmargin.fields import validate
from softmargin.limits import ANY_SIZE
from softmargin.plain import plain
from softmargin.reviews.answers import Answer, blank_answers, check_answers, read_answers
from softmargin.reviews.assessment import Assessment
from softmargin.reviews.freezing import Earlier, FrozenReviews, freeze_reviews
from softmargin.reviews.given import as_answers
from softmargin.reviews.ids import RowsById, require_id_column
from softmargin.reviews.mending import mended_frame
from softmargin.reviews.record import FirstPass, Review
from softmargin.tables.reading import read_frame
from softmargin.tables.table import Table
from softmargin.training.request import TrainRequest, displaced_split


class Reviewing(Fitting):
    def next_reviews(self, limit: int = 25) -> Any:
        """The rows most worth a look now.

        Returns
        -------
        pandas frame if the model was fitted on one, and else polars frame
            `row`, `id`, `label`, `suggested` and `score`, as in `suspects`; the `reason` for offering it;
            an empty `reviewed_label` and `drop`, to fill in and pass to `review`; and the row's own columns.
        """
        self._check_fitted()
        if not isinstance(limit, int | np.integer) or limit < 0:
            raise InvalidInputError("`limit` must be a whole number, 0 or more.")
        with one_blas_thread():
            queue = self._assess(self._reviews).queue(limit)
        queue |= {name: self._spelt(queue[name]) for name in ("label", "suggested")}
        return self._row_frame(queue | blank_answers(len(queue["row"])), values=True)

    def review(self, reviews: Any) -> dict[str, Any]:
        """Keeps all of the reviews, or none. They change `suspects` at once, and the model at `retrain`.

        Parameters
        ----------
        reviews : dict, list of dicts or frame
            `{12: "no"}`, from rows to their right labels; `[{"row": 12, "label": "no"}, {"row": 13,
            "drop": True}]`; or a frame with `reviewed_label`, and `row` or the id column. A row is a position
            in X, from 0. Its own label confirms it.

        Returns
        -------
        dict
            `reviewed`, `corrected`, `dropped` and `spot_checks` so far, `estimated_noise` and `noise_range`.
        """
        model, table = self.model_, self._training_table()
        if (listed := as_answers(reviews)) is None:
            answers = read_answers(read_frame(reviews, ANY_SIZE), model.id_column, table.names)
        else:
            answers = [validate(Answer, answer) for answer in plain(listed)]
        first_pass = FirstPass.require(model, self._training_report())
        batch = check_answers(answers, first_pass, lambda: RowsById(table.cells(require_id_column(model))))
        known = self._reviews | {review.row: review.after(self._reviews.get(review.row)) for review in batch}
        with one_blas_thread():
            totals = self._assess(known).totals()
        self._reviews = known
        return totals

    def reviews(self) -> Any:
        """A frame of the reviews: `row`, its right `label`, the label that it `was` given, and `drop`."""
        self._check_fitted()
        reviews = self._reviews.values()
        return self._frame(
            {
                "row": [review.row for review in reviews],
                "label": self._spelt([review.label for review in reviews]),
                "was": self._spelt([review.was for review in reviews]),
                "drop": [review.label is None for review in reviews],
            }
        )

    def undo_review(self, row: int) -> None:
        """The row counts as never reviewed."""
        self._check_fitted()
        if self._reviews.pop(row, None) is None:
            raise NotFoundError(f"Row {row} has no review. `reviews()` lists those that have.")

    def mended_table(self) -> Any:
        """A frame of X and the labels, with the reviewed ones changed and without the dropped rows."""
        frame = mended_frame(self._training_table(), self._model.target, list(self._reviews.values()))
        return self._frame(frame.to_dict(as_series=False)) if self._gives_pandas else frame

    def retrain(self, X: Any = None, y: Any = None, sample_weight: Any = None, **keywords: Any) -> Self:
        """A new classifier, trained with all that the reviews taught. This one does not change.

        Parameters
        ----------
        X, y, sample_weight : optional
            A newer table, as for `fit`, in which reviews find their rows by the id column. `y` may be left
            out if X has the column of labels. By default, the table that this classifier was fitted on.
        **keywords
            Any of the classifier's own, to replace them.

        Returns
        -------
        Classifier
            It has the reviews too. `summary_.comparison` says whether it is the better one.
        """
        earlier = Earlier(self.model_, self._training_report(), self._training_table(), self._last_request)

        def freeze(request: TrainRequest, table: Table) -> FrozenReviews:
            frozen, notes = freeze_reviews(earlier, list(self._reviews.values()), request, table)
            warn(notes)
            return frozen

        new, target = clone(self).set_params(**displaced_split(keywords) | keywords), self._model.target
        if X is not None:
            return new._fit(X, target if y is None else y, sample_weight, freeze, target)
        if y is not None or sample_weight is not None:
            raise InvalidInputError("`y` and `sample_weight` belong to a newer table. Give its X too.")
        new._fit_table(self._training_table(), self._layout, freeze)
        new.classes_ = np.array(self._spelt(new._model.classes), self.classes_.dtype)
        return new

    def _assess(self, reviews: dict[int, Review]) -> Assessment:
        return Assessment.of(
            self.model_, self._training_report(), list(reviews.values()), self._training_table
        )
