import numpy as np
import pytest
from scipy.stats import binomtest

from softmargin.reports.ranges import compare_errors, error_range


@pytest.mark.parametrize("wrong", [0, 7, 500, 1000])
def test_on_independent_rows_it_is_wilsons_interval(wrong):
    found = error_range(np.arange(1000) < wrong, np.ones(1000))
    assert found == pytest.approx(binomtest(wrong, 1000).proportion_ci(method="wilson"), abs=2e-4)


@pytest.mark.parametrize(("entities", "rows_each", "error"), [(200, 1, 0.1), (12, 40, 0.3), (100, 6, 0.2)])
def test_the_range_holds_the_true_error_19_times_in_20(entities, rows_each, error):
    random, hits = np.random.default_rng(0), []
    for _ in range(1500):
        groups = np.repeat(np.arange(entities), random.geometric(1 / rows_each, entities))
        wrong = random.random(len(groups)) < random.beta(2 * error, 2 * (1 - error), entities)[groups]
        low, high = error_range(wrong, np.ones(len(groups)), groups)
        hits.append(low <= error <= high)
    assert 0.93 < np.mean(hits) < 0.98


@pytest.mark.parametrize(("entities", "rows_each"), [(300, 1), (15, 30)])
def test_equal_models_are_seldom_told_apart(entities, rows_each):
    random, verdicts = np.random.default_rng(0), []
    groups = np.repeat(np.arange(entities), rows_each)
    for _ in range(1500):
        one, other = random.random((2, len(groups))) < random.beta(1, 4, (2, entities))[:, groups]
        verdicts.append(compare_errors(one, other, np.ones(len(groups)), groups).verdict)
    assert 0.93 < verdicts.count("unclear") / len(verdicts) < 0.98


def test_pairing_finds_a_difference_that_two_ranges_would_not():
    rows, weights = np.arange(1000), np.ones(1000)
    assert error_range(rows < 200, weights)[1] > error_range(rows < 215, weights)[0]
    assert compare_errors(rows < 200, rows < 215, weights).verdict == "better"
    assert compare_errors(rows < 200, rows < 202, weights).verdict == "unclear"


def test_one_entity_tells_nothing():
    assert error_range(np.arange(50) < 5, np.ones(50), np.zeros(50, int)) == (0, 1)
