"""Labels, probabilities and votes for new rows."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats
from softmargin.blas import one_blas_thread
from softmargin.errors import ConflictError
from softmargin.estimator.fitted import FittedState
from softmargin.estimator.running import count_threads
from softmargin.features.classes import Threshold
from softmargin.model.scorer import Prediction
from softmargin.plain import plain
from softmargin.threads import Threads, row_blocks

BLOCK_ROWS = 16_384  # some milliseconds of scoring


class Predicting(FittedState):
    """X is a frame with the training columns, in any order and among others, or an array in their order."""

    def predict(self, X: Any, *, threshold: Threshold | None = None) -> NDArray[Any]:
        """The label of each row of X, of shape (rows,).

        With a `threshold` such as {"yes": 0.2}, it is that class from this probability up, and else the most
        probable other. By default the model's own threshold holds, if it was fitted with one.
        """
        labels = self._predict(X, threshold).labels
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities, of shape (rows, classes), in the order of `classes_`."""
        probabilities = self._predict(X).probabilities
        if probabilities is None:
            raise ConflictError(
                "Probabilities need cross-validation, and this model was fitted with folds=0."
            )
        return probabilities

    def decision_function(self, X: Any) -> Floats:
        """Scores that rank as the probabilities do: their logarithms, of shape (rows, classes).

        With two classes it is the log odds of the second, of shape (rows,). A model that was fitted with
        `folds=0` has no probabilities, and gives its votes.
        """
        prediction = self._predict(X)
        if prediction.probabilities is None:
            return prediction.votes[:, 1] if len(self.classes_) == 2 else prediction.votes
        logs = np.log(np.maximum(prediction.probabilities, np.finfo(float).tiny))
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs

    def votes(self, X: Any) -> Floats:
        """The ensemble's votes in [-1, 1], of shape (rows, classes). The service calls them `scores`."""
        return self._predict(X).votes

    def _predict(self, data: Any, threshold: Threshold | None = None) -> Prediction:
        encoded = self._encode(data)
        predict = partial(self._model.predict, threshold=plain(threshold))
        with one_blas_thread():
            if len(encoded) <= BLOCK_ROWS:
                return predict(encoded)
            threads = Threads(count_threads(self.n_jobs))
            parts = threads.map(lambda rows: predict(encoded[rows]), row_blocks(len(encoded), BLOCK_ROWS))
        return Prediction.stacked(parts)
