import numpy as np
from scipy.special import expit

from softmargin.boosting.logistic import LogisticBooster
from softmargin.learners.kind import FitContext
from softmargin.search.fitting import fit
from softmargin.search.parameters import expand
from softmargin.search.stopping import boost_while_it_pays
from tests.support.fitting import sample_of


def test_the_weights_are_the_slopes_of_the_loss():
    random = np.random.default_rng(0)
    signs, sample_weight = random.choice(np.float32([-1, 1]), 100), random.uniform(0.5, 3, 100)
    outputs = random.uniform(-1, 1, (5, 100)).astype(np.float32)
    booster = LogisticBooster(signs, sample_weight, learning_rate=0.4)
    log_odds = sum(booster.add(values).weight * values for values in outputs)
    slopes = sample_weight * expit(-signs * log_odds)
    np.testing.assert_allclose(booster.weights, slopes / slopes.sum(), rtol=1e-4)


def test_boosting_in_stages_stops_early_with_the_votes_of_one_run():
    random = np.random.default_rng(0)
    x = random.normal(size=(1200, 3))
    sample = sample_of(x, random.random(1200) < expit(2 * x[:, 0]))
    training, held_out = sample[np.arange(600)], sample[np.arange(600, 1200)]
    [candidate] = expand("logistic", "tree", {"rounds": 2000, "learning_rate": 0.05}, training)
    result = boost_while_it_pays(FitContext(training), candidate, held_out)
    assert 12 < result.stopped_at < 200
    member = fit(FitContext(training), candidate.with_params(rounds=result.stopped_at)).member
    np.testing.assert_allclose(result.votes[0], member.votes(held_out.rows, 2), atol=1e-6)
