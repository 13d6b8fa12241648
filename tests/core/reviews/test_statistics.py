from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from softmargin.encoded import Encoded
from softmargin.reviews.carry_over import CarryOver, Evidence, Verdicts
from softmargin.reviews.estimate import Labelled, estimate_wrong_share
from softmargin.reviews.record import FirstPass, Review
from softmargin.reviews.regression import Term, apply_terms, fit_terms
from softmargin.reviews.similarity import Similarity
from softmargin.reviews.spot_checks import find_spot_checks


def test_the_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 4))
    labels = (x[:, :3] + random.gumbel(size=(200, 3))).argmax(axis=1)
    offset, terms = np.zeros((200, 3)), [Term(column[:, None], 0.5, np.arange(3), 3) for column in x.T]
    reference = LogisticRegression(C=0.25, fit_intercept=False, tol=1e-8).fit(x, labels)
    fitted = apply_terms(offset, terms, fit_terms(offset, terms, labels))
    assert fitted == pytest.approx(reference.predict_proba(x), abs=2e-3)


@pytest.mark.parametrize("hidden", [0, 0.3])
def test_spot_checks_keep_the_estimate_honest_whatever_the_models_miss(hidden):
    random, misses, holds = np.random.default_rng(0), [], []
    for _ in range(100):
        chances = random.beta(0.2, 2, 2000)
        is_wrong = random.random(2000) < chances + hidden * (1 - chances)
        is_spot_check = np.arange(2000) < 150
        is_reviewed = is_spot_check | (chances > 0.5)
        rows = Labelled(chances, is_reviewed, is_wrong & is_reviewed, is_spot_check.astype(float), 0.0)
        estimate, low, high = estimate_wrong_share(rows, 0.03, 0.06)
        truth = np.mean(is_wrong & ~is_reviewed)
        misses.append(estimate - truth)
        holds.append(low <= truth <= high and high - low < 0.25)
    assert abs(np.mean(misses)) < 0.02
    assert np.mean(holds) >= 0.92


def test_only_a_start_of_the_random_order_counts_as_a_sample():
    first_pass = FirstPass(SimpleNamespace(rows=np.arange(1000)), ["a", "b"])

    def sample(rows) -> tuple[set[int], float]:
        found = find_spot_checks(first_pass, [Review(row, "a", "a") for row in rows])
        return set(np.flatnonzero(found.weights)), found.skipped

    order = find_spot_checks(first_pass, []).order
    assert sample([*order[:20], *order[23:200:3]]) == (set(order[:20]), 0)
    assert sample(order[1:100:2]) == (set(), 0)
    assert sample(np.delete(order[:40], np.s_[5::8])) == (set(), 0)
    but_one = np.delete(order[:40], 5)
    assert sample(but_one) == (set(but_one), pytest.approx(1 / 40))


@pytest.fixture
def rows() -> tuple[np.ndarray, Evidence, Similarity]:
    """Every label is the first class, and the models are sure of it."""
    x = np.random.default_rng(0).uniform(-1, 1, (600, 2)).astype(np.float32)
    sure = np.tile(np.float32([0.99, 0.01]), (600, 1))
    similarity = Similarity(Encoded(x), np.zeros(2, int), np.arange(600))
    return x, Evidence(np.zeros(600, int), sure, sure, None), similarity


def test_corrections_carry_over_only_if_they_foretell_each_other(rows):
    x, evidence, similarity = rows

    def chances(is_wrong):
        verdicts = Verdicts(np.arange(120), is_wrong[:120].astype(int), np.ones(120, bool))
        return CarryOver(evidence, verdicts, similarity).posterior()[120:, 1]

    in_region = x[:, 0] > 0.5
    assert np.mean((chances(in_region) > 0.5) == in_region[120:]) > 0.95
    scattered = chances(np.random.default_rng(1).random(600) < 0.25)
    assert scattered.mean() == pytest.approx(0.25, abs=0.07)
    assert scattered.std() < 0.05


def test_a_review_that_is_held_out_reaches_no_other_row(rows):
    x, evidence, similarity = rows
    labels, usable = (x[:120, 0] > 0.5).astype(int), np.arange(600) % 4 != 0
    changed = np.where(usable[:120], labels, 1 - labels)
    one, other = (
        CarryOver(evidence, Verdicts(np.arange(120), found, np.ones(120, bool)), similarity).posterior(usable)
        for found in (labels, changed)
    )
    assert np.array_equal(one, other)
