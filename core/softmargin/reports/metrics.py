"""How well predictions match the given labels."""

from collections.abc import Sequence

import numpy as np

from softmargin.arrays import Floats, Ints, Label
from softmargin.model.member import votes_by_class
from softmargin.model.scorer import Prediction
from softmargin.model.summary import ClassMetrics, Metrics
from softmargin.reports.ranges import error_range


def measure(prediction: Prediction, labels: Ints, weights: Floats, classes: Sequence[Label]) -> Metrics:
    from sklearn.metrics import precision_recall_fscore_support  # here, so that serving does not wait for it

    count = len(classes)
    cells = labels.astype(np.int64) * count + prediction.labels
    counts = np.bincount(cells, minlength=count**2).reshape(count, count)
    # scikit-learn gets the confusion matrix's cells as weighted rows, since over all rows it is slow.
    precisions, recalls, f1s, masses = precision_recall_fscore_support(
        *np.divmod(np.arange(count**2), count),
        sample_weight=np.bincount(cells, weights, count**2),
        zero_division=0,
    )
    probabilities = prediction.probabilities
    scores = votes_by_class(prediction.vote_columns) if probabilities is None else probabilities
    ranked = [k for k in range(count == 2, count) if 0 < counts[k].sum() < len(labels)]
    return Metrics(
        rows=len(labels),
        error=_ratio(weights @ (prediction.labels != labels), weights.sum()),
        baseline_error=1 - masses.max() / masses.sum(),
        log_loss=None
        if probabilities is None
        else np.average(log_losses(probabilities, labels), weights=weights),
        auc=sum(_auc(scores[:, k], labels == k, weights) for k in ranked) / len(ranked) if ranked else None,
        confusion_matrix=counts.tolist(),
        by_class=[
            ClassMetrics(
                label=label, rows=counts[k].sum(), precision=precisions[k], recall=recalls[k], f1=f1s[k]
            )
            for k, label in enumerate(classes)
        ],
    )


def measure_held_out(
    prediction: Prediction, labels: Ints, weights: Floats, classes: Sequence[Label], groups: Ints | None
) -> Metrics:
    """On rows that the model did not see, whose error says what new rows will get."""
    metrics = measure(prediction, labels, weights, classes)
    metrics.error_range = error_range(prediction.labels != labels, weights, groups)
    return metrics


def log_losses(probabilities: Floats, labels: Ints) -> Floats:
    return -np.log(np.maximum(probabilities[np.arange(len(labels)), labels], np.finfo(float).eps))


def _ratio(part: float, whole: float) -> float:
    return min(float(part / whole), 1.0) if whole else 0.0


def _auc(scores: Floats, is_positive: np.ndarray, weights: Floats) -> float:
    """The chance that a positive row outranks a negative one, with ties as half.

    scikit-learn takes twice as long for two classes, and ten times for many.
    """
    _, ranks = np.unique(scores, return_inverse=True)
    positive, negative = np.bincount(ranks, weights * is_positive), np.bincount(ranks, weights * ~is_positive)
    return _ratio(float(positive @ (np.cumsum(negative) - negative / 2)), positive.sum() * negative.sum())
