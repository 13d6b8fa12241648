"""The four results of Rätsch, Onoda and Müller about AdaBoost's margins, on the product's own loop."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from sklearn.datasets import make_moons

from softmargin.arrays import Floats
from softmargin.boosting.boosters import ExponentialBooster
from softmargin.boosting.loop import boost
from softmargin.encoded import Encoded
from softmargin.learners.trees.learner import BinnedSample, TreeLearner
from softmargin.reports.theory import Bound
from tests.support.direct import Rows

MOONS = Rows.of(*make_moons((70, 30), noise=0.3, random_state=0))
ROUNDS = 3000
every_phi = pytest.mark.parametrize("phi", [0.45, 0.5, 0.6])


@dataclass
class Boosted:
    steps: Floats
    errors: Floats
    agreement: Floats
    row_weights: Floats

    def margins(self, rounds=None):
        return self.steps[:rounds] @ self.agreement[:rounds] / self.steps[:rounds].sum()


@cache
def boosted(phi, rounds=ROUNDS):
    fractions = dict.fromkeys(["sample_fraction", "feature_fraction", "threshold_fraction"], 1.0)
    learner = TreeLearner(BinnedSample(MOONS.sample), depth=3, smoothing=0.0, output="sign", **fractions)
    booster = ExponentialBooster(MOONS.signs, np.ones(len(MOONS)), phi=phi)
    run = boost(booster, learner, MOONS.signs, rounds, np.random.default_rng(0))
    assert run.ending == "rounds"
    agreement = learner.pack(run.hypotheses).outputs(Encoded(MOONS.matrix)) * MOONS.signs
    return Boosted(np.array(run.weights), np.array(run.errors), agreement, booster.weights)


@every_phi
def test_row_weights_are_the_normalised_gradient_of_the_loss(phi):
    run = boosted(phi, rounds=12)
    margins, total = run.margins(), run.steps.sum()

    def loss(margins):
        return np.exp(-total * margins / 2 + total * (0.5 - phi)).sum()

    gradient = np.array(
        [loss(margins + nudge) - loss(margins - nudge) for nudge in 1e-5 * np.eye(len(margins))]
    )
    np.testing.assert_allclose(run.row_weights, gradient / gradient.sum(), atol=1e-7)


@every_phi
def test_the_soft_max_sharpens_at_least_linearly(phi):
    run = boosted(phi)
    worst = run.errors.max()
    rate = np.log(phi * (1 - worst) / (worst * (1 - phi)))
    assert rate > 0.05
    assert (run.steps.cumsum() >= rate * np.arange(1, ROUNDS + 1) - 1e-9).all()


@every_phi
@pytest.mark.parametrize("rounds", [1, 10, 100, ROUNDS])
def test_the_bound_holds_at_every_margin(phi, rounds):
    run, thetas = boosted(phi), np.linspace(-1, 1, 201)
    bound = Bound(run.errors[:rounds], phi).shares(thetas)
    assert ((run.margins(rounds) <= thetas[:, None]).mean(axis=1) <= bound + 1e-12).all()
    assert bound[50] < 0.5


def test_at_zero_the_bound_is_that_of_freund_and_schapire():
    errors = np.array([0.1, 0.3, 0.45])
    assert Bound(errors, 0.5).shares(np.zeros(1)) == pytest.approx(
        np.prod(2 * np.sqrt(errors * (1 - errors)))
    )


@every_phi
def test_the_smallest_margin_reaches_its_limit(phi):
    run = boosted(phi)
    limit = Bound(run.errors, phi).limit_margin
    assert run.errors.max() <= (1 - limit) / 2
    assert run.margins().min() >= limit


def test_both_classes_end_with_the_same_smallest_margin():
    def gap(rounds):
        margins = boosted(0.5).margins(rounds)
        return abs(margins[MOONS.signs > 0].min() - margins[MOONS.signs < 0].min())

    assert gap(ROUNDS) < 0.002
    assert gap(ROUNDS) < gap(10) / 10
