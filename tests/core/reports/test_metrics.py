import numpy as np
import pytest
from sklearn import metrics

from softmargin.model.scorer import Prediction
from softmargin.reports.metrics import measure


@pytest.mark.parametrize("classes", [2, 4])
def test_figures_equal_scikit_learns(classes):
    random = np.random.default_rng(classes)
    labels, weights = random.integers(classes, size=500), random.random(500)
    counts = random.integers(1, 5, (500, classes)) + np.eye(classes)[labels]  # with many ties
    probabilities = counts / counts.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    ours = measure(Prediction(predicted, probabilities, probabilities), labels, weights, list(range(classes)))

    weighted = {"sample_weight": weights}
    scores = probabilities[:, 1] if classes == 2 else probabilities
    assert ours.error == pytest.approx(1 - metrics.accuracy_score(labels, predicted, **weighted))
    assert ours.log_loss == pytest.approx(metrics.log_loss(labels, probabilities, **weighted))
    assert ours.auc == pytest.approx(metrics.roc_auc_score(labels, scores, multi_class="ovr", **weighted))
    assert ours.confusion_matrix == metrics.confusion_matrix(labels, predicted).tolist()
    np.testing.assert_allclose(
        np.transpose([[each.precision, each.recall, each.f1] for each in ours.by_class]),
        metrics.precision_recall_fscore_support(labels, predicted, **weighted)[:3],
    )
