"""Why new rows get their labels, and whether they are still like the training rows."""

from typing import Any

from softmargin.blas import one_blas_thread
from softmargin.estimator.fitted import FittedState
from softmargin.features.classes import Threshold
from softmargin.plain import plain
from softmargin.reports.drift import DriftReport, describe_drift
from softmargin.reports.explanations import explain, texts_of


class Inspecting(FittedState):
    def explain(self, X: Any, *, threshold: Threshold | None = None) -> Any:
        """The reasons for each row's label.

        Parameters
        ----------
        X : frame or array of shape (rows, columns)
        threshold : dict, optional
            As for `predict`.

        Returns
        -------
        pandas frame if the model was fitted on one, and else polars frame
            `label`, `baseline`, and `contribution_NAME` for each feature, which add up to the label's entry
            in `votes`. For a text feature, `words_NAME` has the words that spoke most for the label.
        """
        encoded, model = self._encode(X), self.model_
        texts = texts_of(model.encoder, self._read(X)) if encoded.sparse else []
        with one_blas_thread():
            labels = model.predict(encoded, threshold=plain(threshold)).labels
            found = explain(model, encoded, labels, texts)
        return self._frame({"label": self.classes_[labels].tolist()} | found.columns())

    def drift(self, X: Any) -> DriftReport:
        """How far the rows of X are from the training rows. It needs no labels.

        Returns
        -------
        DriftReport
            `drifted`, the verdict; `features`, each with its `distance`, the worst first; `expected_error`;
            and the distribution of the `votes` beside `validation_votes`.

        Examples
        --------
        >>> [feature.name for feature in model.drift(in_cents).features if feature.drifted]
        ['monthly_charge']
        """
        encoded, model = self._encode(X), self.model_
        with one_blas_thread():
            return describe_drift(model, model.sketch(encoded, model.predict(encoded)))
