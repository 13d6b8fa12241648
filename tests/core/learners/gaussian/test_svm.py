import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.svm import SVC

from softmargin.encoded import Encoded
from softmargin.learners.gaussian import svm
from softmargin.learners.gaussian.svm import SvmLearner
from tests.support.direct import Rows, fit_ensemble

DEFAULTS = {"svm_c": 1.0, "sigma": 0.5, "sample_fraction": None, "scale": False, "output": "confidence"}
MOONS = Rows.of(*make_moons((160, 40), noise=0.2, random_state=0))
EVEN = np.full(len(MOONS), 1 / len(MOONS))


def learner(**params):
    return SvmLearner(MOONS.sample, **DEFAULTS | params)


def fit(weights=EVEN, **params):
    return learner(**params).fit(MOONS.signs, weights, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("sigma", "squared"),
    [
        (0.5, 0.25),
        ("mean_variance", MOONS.matrix.var(axis=0).mean()),
        ("total_variance", MOONS.matrix.var(axis=0).sum()),
    ],
)
def test_a_machine_is_scikit_learns_at_the_stated_width(sigma, squared):
    rival = SVC(C=1, gamma=1 / (2 * float(squared))).fit(MOONS.matrix, MOONS.signs)
    np.testing.assert_allclose(
        fit(sigma=sigma)[1], rival.decision_function(MOONS.matrix).clip(-1, 1), atol=0.01
    )


def test_weights_that_sum_to_one_do_not_collapse_it_to_the_majority():
    assert (SVC(C=1, gamma=2).fit(MOONS.matrix, MOONS.signs, EVEN).predict(MOONS.matrix) == -1).all()
    assert (fit(output="sign")[1][MOONS.signs > 0] == 1).mean() > 0.8


@pytest.mark.parametrize("sample_fraction", [0.3, None])
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_draw_of_one_class_gives_a_constant(sign, sample_fraction):
    weights = np.where(MOONS.signs == sign, 1, 1e-15)
    machine, outputs = fit(weights / weights.sum(), sample_fraction=sample_fraction)
    assert (outputs == sign).all()
    assert (learner().pack([machine]).outputs(Encoded(MOONS.matrix)) == sign).all()


def test_the_variable_width_follows_the_draw():
    is_central = np.abs(MOONS.matrix[:, 0] - 0.5) < 0.5
    wide, _ = fit(sigma="mean_variance", sample_fraction=0.5)
    narrow, _ = fit(is_central / is_central.sum(), sigma="mean_variance", sample_fraction=0.5)
    assert is_central[narrow.rows].all()
    assert narrow.gamma > 1.5 * wide.gamma


@pytest.mark.parametrize(("sample_fraction", "cap"), [(1.0, "LARGEST_DRAW"), (None, "MOST_ROWS")])
def test_a_large_table_is_drawn_from(monkeypatch, sample_fraction, cap):
    monkeypatch.setattr(svm, cap, 30)
    machine, _ = fit(
        sigma=0.01, sample_fraction=sample_fraction
    )  # so narrow that every row is a support vector
    assert 20 < len(machine.rows) <= 30


def test_each_support_vector_is_kept_once():
    machines = fit_ensemble(learner(sample_fraction=0.5), MOONS, rounds=20, seed=0).hypotheses
    assert len(np.unique(machines.vectors.T, axis=0)) == machines.vectors.shape[1] < len(machines.indices) / 2
