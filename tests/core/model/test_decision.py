import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score

from softmargin.model.decision import Decision
from softmargin.model.scorer import Prediction
from softmargin.model.thresholds import ThresholdTable
from tests.support.fitting import predict, train

TREES = {"algorithm": "adaboost_reg", "params": {"c": 0.1, "rounds": 30, "depth": 2}, "folds": 4}


def rare_class(rows, seed):
    random = np.random.default_rng(seed)
    y = (random.random(rows) < 0.06).astype(int)
    return {"a": random.normal(size=rows) + 1.6 * y, "b": random.normal(size=rows), "y": y}


@pytest.mark.parametrize(
    ("weights", "threshold", "labels"),
    [
        (None, {"c": 0.2}, [2, 1]),
        (None, {"a": 0.6}, [1, 1]),
        ([1, 1, 3], None, [2, 1]),
        ([1, 1, 3], {"b": 0.7}, [2, 0]),
    ],
)
def test_a_threshold_decides_its_class_and_weights_the_rest(weights, threshold, labels):
    probabilities = np.array([[0.5, 0.3, 0.2], [0.35, 0.6, 0.05]])
    decided = Decision.of("abc", weights, threshold).apply(Prediction(np.array([0, 1]), probabilities, None))
    assert decided.labels.tolist() == labels
    assert decided.probabilities is probabilities


def test_class_weights_move_the_answers_and_the_figures_count_real_rows():
    plain, weighted = (
        train(rare_class(3000, 0), **TREES, class_weight=rule).model for rule in (None, "balanced")
    )
    fresh = rare_class(6000, 1)
    before, after = predict(plain, fresh), predict(weighted, fresh)
    np.testing.assert_array_equal(after.probabilities, before.probabilities)
    assert recall_score(fresh["y"], after.labels) > recall_score(fresh["y"], before.labels) + 0.3
    reported = weighted.summary.metrics.validation
    assert reported.by_class[1].precision == pytest.approx(
        precision_score(fresh["y"], after.labels), abs=0.05
    )
    assert reported.baseline_error == pytest.approx(rare_class(3000, 0)["y"].mean())


def test_the_table_of_thresholds_equals_scikit_learns_figures():
    random = np.random.default_rng(0)
    probabilities = random.dirichlet(np.ones(3), 300).round(2)  # many lie on a threshold
    labels, weights = random.integers(3, size=300), random.random(300)
    for row in ThresholdTable.of(probabilities, labels, weights).rows(2)[::9]:
        flagged = probabilities[:, 2] >= row.threshold
        expected = [
            score(labels == 2, flagged, sample_weight=weights) for score in (precision_score, recall_score)
        ]
        assert [row.precision, row.recall] == pytest.approx(expected)
        assert row.flagged == pytest.approx(np.average(flagged, weights=weights))
