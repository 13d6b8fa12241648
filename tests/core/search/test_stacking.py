import numpy as np
import pytest
from scipy.special import expit

from softmargin.encoded import Encoded
from softmargin.learners.sample import Sample
from softmargin.noise.likelihood import Budget
from softmargin.noise.model import NoiseModel
from softmargin.search.stacking import Stack


def chance(votes):
    return expit(6 * votes[0, :, 0] + 2 * votes[1, :, 0] - 1)


def draw(flip_zero, flip_one, rows=20_000):
    """Three candidates' votes, of which the last is useless, and labels."""
    random = np.random.default_rng(0)
    votes = random.uniform(-1, 1, (3, rows, 1)).astype(np.float32)
    truth = random.random(rows) < chance(votes)
    flipped = random.random(rows) < np.where(truth, flip_one, flip_zero)
    return votes, (truth ^ flipped).astype(np.int32)


def sample_of(labels, soft_labels=None):
    rows = Encoded(np.zeros((len(labels), 1), np.float32))
    return Sample(rows, np.zeros(1, np.int32), labels, np.ones(len(labels)), 2, soft_labels)


def stack_of(votes, sample, noise=None):
    return Stack.of(votes, sample, np.arange(len(sample)), noise, Budget())


@pytest.mark.parametrize(("flip_zero", "flip_one"), [(0.0, 0.0), (0.2, 0.2), (0.3, 0.0)])
def test_the_link_speaks_of_the_true_classes_behind_known_noise(flip_zero, flip_one):
    votes, labels = draw(flip_zero, flip_one)
    noise = NoiseModel(np.array([[1 - flip_zero, flip_zero], [flip_one, 1 - flip_one]]), np.zeros(1))
    blend = stack_of(votes, sample_of(labels), noise).fit()
    np.testing.assert_allclose(blend.shares, [0.75, 0.25, 0], atol=0.03)
    assert np.abs(blend.link.apply(blend.votes(votes))[1][:, 1] - chance(votes)).mean() < 0.015


def test_noise_that_is_not_allowed_for_stays_in_the_probabilities():
    votes, labels = draw(0.1, 0.05)
    blend = stack_of(votes, sample_of(labels)).fit()
    given = 0.1 + 0.85 * chance(votes)
    assert np.abs(blend.link.apply(blend.votes(votes))[1][:, 1] - given).mean() < 0.015


def test_soft_labels_are_fitted_as_they_are():
    votes, labels = draw(0.3, 0.3, rows=2000)
    soft = np.column_stack([1 - chance(votes), chance(votes)]).astype(np.float32)
    blend = stack_of(votes, sample_of(labels, soft), NoiseModel(np.eye(2), np.array([0.3]))).fit()
    assert np.abs(blend.link.apply(blend.votes(votes))[1] - soft).mean() < 0.01


def test_of_two_equal_candidates_the_cheaper_stays():
    votes, labels = draw(0.1, 0.1, rows=2000)
    dear, cheap = stack_of(votes[[0, 0]], sample_of(labels)).contributions(prices=np.array([2.0, 0.1]))
    assert dear < 0.01 * cheap
