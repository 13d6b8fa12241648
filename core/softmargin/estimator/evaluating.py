"""How good a fitted classifier is on new rows, and at each threshold."""

from typing import Any

from softmargin.blas import one_blas_thread
from softmargin.errors import InvalidInputError
from softmargin.estimator.fitted import FittedState, warn
from softmargin.features.classes import Threshold
from softmargin.model.thresholds import ThresholdRow
from softmargin.plain import plain
from softmargin.reports.evaluation import Evaluation, evaluate


class Evaluating(FittedState):
    def evaluate(
        self,
        X: Any,
        y: Any = None,
        *,
        against: FittedState | None = None,
        threshold: Threshold | None = None,
        group: str | None = None,
    ) -> Evaluation:
        """The error, with its 95% range, and the other figures on labelled rows.

        Parameters
        ----------
        X : frame or array of shape (rows, columns)
        y : array of shape (rows,), or the name of a column of X
            By default the column that is named as the training labels were.
        against : Classifier, optional
            Adds `comparison`, whose `verdict` says if this model is "better", "worse" or "unclear".
        threshold : dict, optional
            As for `predict`.
        group : str, optional
            A column of entities, which the ranges then count. By default the one that validation used.

        Examples
        --------
        >>> model.evaluate(test, against=older).comparison.verdict
        'better'
        """
        if not isinstance(against, FittedState | None):
            raise InvalidInputError(f"`against` must be a fitted Classifier, not a {type(against).__name__}.")
        table, target = self._read_labelled(X, y)
        other = None if against is None else against.model_
        with one_blas_thread():
            found = evaluate(
                self.model_, table, target=target, group=group, threshold=plain(threshold), against=other
            )
        warn(found.warnings)
        return found

    def thresholds(self, label: Any = None) -> Any:
        """What each threshold for a class gave in validation.

        Parameters
        ----------
        label : one of `classes_`, optional
            With two classes, by default the rarer.

        Returns
        -------
        pandas frame if the model was fitted on one, and else polars frame
            `threshold`, `precision`, `recall`, and `flagged`, the share of all rows that reach it.
        """
        rows = self.model_.thresholds(plain(label)).thresholds
        return self._frame({name: [getattr(row, name) for row in rows] for name in ThresholdRow.model_fields})
