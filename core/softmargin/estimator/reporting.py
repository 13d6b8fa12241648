"""What a fitted classifier says about its labels and itself."""

from numbers import Real
from typing import Any

import numpy as np

from softmargin.arrays import Floats
from softmargin.blas import one_blas_thread
from softmargin.errors import InvalidInputError
from softmargin.estimator.fitted import FittedState, warn
from softmargin.features.labels import encode_labels
from softmargin.model.summary import History, Summary
from softmargin.reports.suspects import (
    count_confusions,
    filter_suspects,
    rank_labellers,
    rank_suspects,
)
from softmargin.reviews.standing import Standing, find_standing


class Reporting(FittedState):
    @property
    def summary_(self) -> Summary:
        """What `GET /models/{ref}` says: the members, features, ignored columns, metrics and warnings."""
        return self.model_.summary

    @property
    def history_(self) -> History:
        """The figures of each boosting round, and the candidates that were tried."""
        return self.model_.history

    @property
    def estimated_noise_(self) -> float | None:
        """The share of the training labels that are wrong. None with `folds=0`."""
        return self.summary_.estimated_noise

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the importance, of shape (n_features_in_,). One that is left out has 0."""
        shares = {found.name: found.importance for found in self.summary_.importance}
        return np.array([shares.get(name, 0.0) for name in self._columns])

    @property
    def noise_range_(self) -> tuple[float, float] | None:
        """Where the share of wrong training labels lies, at 95%. None with `folds=0`."""
        return self.summary_.noise_range

    def suspects(
        self,
        limit: int | None = None,
        *,
        offset: int = 0,
        label: Any = None,
        min_score: float = 0,
        values: bool = False,
    ) -> Any:
        """The training rows, those whose labels are most probably wrong first. Reviewed rows are left out.

        Parameters
        ----------
        limit, offset : int, optional
            How many rows to give, by default all, and how many to skip.
        label : class, optional
            Only rows with this label.
        min_score : float
            Only rows whose score is at least this.
        values : bool
            Whether to add the rows' own columns.

        Returns
        -------
        pandas frame if the model was fitted on one, and else polars frame
            `row`, the position in X; `id`, if X has an id column; `label`; `suggested`, the most probable
            true class; `score`, the chance that the label is wrong; `margin`, on validation; and `influence`.
        """
        report, classes, findings, *_ = self._standing()
        count = len(report.rows) if limit is None else limit
        if not all(isinstance(number, int | np.integer) and number >= 0 for number in (count, offset)):
            raise InvalidInputError("`limit` and `offset` must be whole numbers, 0 or more.")
        if not (isinstance(min_score, Real) and 0 <= min_score <= 1):
            raise InvalidInputError("`min_score` must be a number from 0 to 1.")
        places = filter_suspects(findings, classes, label, min_score)
        columns = rank_suspects(report, findings, self._spelt(classes), places, count, offset)
        return self._row_frame(columns, values=values)

    def confusions(self) -> Any:
        """A frame of the commonest mistakes: how many `rows` have a `label` while another is `suggested`."""
        standing = self._standing()
        found = count_confusions(standing.findings, self._spelt(standing.classes))
        return self._frame({key: [each[key] for each in found] for key in ("label", "suggested", "rows")})

    def labellers(self) -> Any:
        """A frame of each labeller's `name`, `rows` and `estimated_noise`, the most often wrong first."""

        def names_in(rows: list[int]) -> list[Any]:
            return self._training_table().values(self.summary_.labeller or "", rows)

        standing = self._standing()
        found = rank_labellers(standing.report, standing.findings, names_in)
        return self._frame(
            {key: [each[key] for each in found] for key in ("name", "rows", "estimated_noise")}
        )

    def _standing(self) -> Standing:
        report = self._training_report()
        reviews = None if self._table is None else list(self._reviews.values())
        with one_blas_thread():
            return find_standing(self._model, report, reviews, self._training_table)

    def margins(self, X: Any, y: Any = None, *, round: int | None = None) -> Floats:
        """How firmly the vote backs each row's label, from -1 to 1. At or below 0 it is against it.

        Parameters
        ----------
        X : frame or array of shape (rows, columns)
        y : array of shape (rows,), or the name of a column of X
            By default the column that is named as the training labels were.
        round : int, optional
            Takes the ensemble as it was after so many rounds.

        Returns
        -------
        array of shape (rows,), with NaN where a row has no label
        """
        if not isinstance(round, int | np.integer | None):
            raise InvalidInputError(f"`round` is {round!r}, and must be a whole number.")
        table, target = self._read_labelled(X, y)
        rows, labels, unlabelled = encode_labels(table, target, self._model.classes)
        encoded, notes = self._model.encoder.encode(table, rows)
        warn(notes + unlabelled)
        margins = np.full(table.rows, np.nan)
        with one_blas_thread():
            margins[rows] = self._model.margins(encoded, labels, round)
        return margins
