"""scikit-learn's own conformance checks."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import softmargin

EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Folds and each round's rows are drawn at random, and repeating rows changes the draws."
    ),
}


@pytest.mark.filterwarnings("ignore::softmargin.errors.SoftmarginWarning")
def test_scikit_learns_checks_pass():
    quick = softmargin.Classifier(algorithm="adaboost_reg", params={"c": 0.01, "rounds": 10}, folds=2)
    results = check_estimator(quick, expected_failed_checks=EXCEPTIONS, on_skip=None)
    assert {found["check_name"] for found in results if found["status"] == "xfail"} == set(EXCEPTIONS)
