"""Every algorithm with every learner, from a table to a model file and back."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from softmargin.limits import Limits
from softmargin.model.file import dump_model, load_model
from softmargin.reports.margins import describe_margins
from softmargin.reports.theory import margin_bound
from softmargin.tables.reading import read_rows
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer

SEARCHED = {
    "adaboost": {},
    "adaboost_reg": {"c": [0.01, 0.3]},
    "lp_reg": {"nu": [0.3, 0.6]},
    "qp_reg": {"c": [1, 30]},
}


def blobs(classes, count=150, seed=0):
    """Rows with gaps and a category, whose labels are 10% wrong, and the right labels."""
    points, truth = make_blobs(count, centers=[(0, 0), (4, 0), (2, 4)][:classes], random_state=seed)
    random = np.random.default_rng(seed)
    given = np.where(random.random(count) < 0.1, (truth + 1) % classes, truth)
    rows = [
        {"x": x, "y": y if row % 20 else None, "kind": "uvw"[row % 3], "label": label}
        for row, ((x, y), label) in enumerate(zip(points.tolist(), given.tolist(), strict=True))
    ]
    return rows, truth


def train(rows, **fields):
    return Trainer(read_rows(rows, None, Limits()), TrainRequest(target="label", **fields), Limits()).train()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", ["tree", "rbf", "svm"])
@pytest.mark.parametrize("algorithm", SEARCHED)
def test_it_learns_and_survives_the_model_file(algorithm, learner, classes):
    params = {"rounds": 8, **SEARCHED[algorithm]}
    model = train(blobs(classes)[0], algorithm=algorithm, learner=learner, params=params, folds=2).model
    loaded = load_model(dump_model(model))
    rows, truth = blobs(classes, seed=1)
    matrix, _ = loaded.encoder.encode_rows(rows)
    prediction = loaded.predict(matrix)
    assert (prediction.labels == truth).mean() > 0.75
    np.testing.assert_array_equal(prediction.probabilities, model.predict(matrix).probabilities)
    assert (loaded.summary.algorithm, loaded.summary.learner) == (algorithm, learner)


def test_an_svm_learns_from_row_weights_that_sum_to_one():
    rows, _ = blobs(2)
    params = {"rounds": 1, "svm_c": 1, "sample_fraction": None}
    weighted = [row | {"weight": 1 / len(rows)} for row in rows]
    model = train(
        weighted, algorithm="adaboost", learner="svm", params=params, weight="weight", folds=0
    ).model
    assert model.summary.metrics.training.error < 0.2


def test_an_svm_with_nearly_all_weight_on_one_class_is_constant():
    fields = {"params": {"rounds": 1}, "class_weight": {"0": 1, "1": 1e-9}, "folds": 0}
    rows, _ = blobs(2)
    model = train(rows, algorithm="adaboost", learner="svm", **fields).model
    assert not model.predict(model.encoder.encode_rows(rows)[0]).labels.any()


@pytest.mark.parametrize(
    ("algorithm", "classes", "params", "applies"),
    [
        ("adaboost", 2, {}, True),
        ("adaboost", 2, {"phi": 0.45}, True),
        ("adaboost", 2, {"output": "confidence"}, False),
        ("adaboost", 2, {"learning_rate": 0.5}, False),
        ("adaboost", 3, {}, False),
        ("adaboost_reg", 2, {"c": 0.1}, False),
    ],
)
def test_the_report_has_a_bound_only_where_the_theory_applies(algorithm, classes, params, applies):
    rows, _ = blobs(classes)
    params = {"rounds": 30, "depth": 3, "output": "sign"} | params
    trained = train(rows, algorithm=algorithm, params=params, folds=0)
    model, labels = trained.model, trained.report.labels
    for rounds in (5, None):
        margins = model.margins(model.encoder.encode_rows(rows)[0], labels, rounds)
        report = describe_margins(margins, labels, model.classes, bound=margin_bound(model, rounds))
        assert (report.bound is not None) == applies
        assert all(
            ours.share <= most.share for ours, most in zip(report.cdf, report.bound or [], strict=False)
        )
