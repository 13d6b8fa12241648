import numpy as np
import pytest
from scipy.special import expit

from softmargin.search.stacking import Stack


def draw(flip_zero, flip_one, rows=20_000):
    """Three candidates' votes, of which the last is useless, and labels from 6·f₀ + 2·f₁ − 1."""
    random = np.random.default_rng(0)
    votes = random.uniform(-1, 1, (3, rows, 1)).astype(np.float32)
    truth = random.random(rows) < expit(6 * votes[0, :, 0] + 2 * votes[1, :, 0] - 1)
    flipped = random.random(rows) < np.where(truth, flip_one, flip_zero)
    return votes, (truth ^ flipped).astype(np.int32), flipped


@pytest.mark.parametrize(("flip_zero", "flip_one"), [(0.0, 0.0), (0.2, 0.2), (0.3, 0.0)])
def test_the_blend_and_the_noise_are_recovered(flip_zero, flip_one):
    votes, labels, flipped = draw(flip_zero, flip_one)
    blend = Stack(votes, labels, np.ones(len(labels))).fit_noise_by_class()
    np.testing.assert_allclose(blend.shares, [0.75, 0.25, 0], atol=0.03)
    noise = blend.link.noise / (1 + blend.link.noise.sum())
    np.testing.assert_allclose(noise, [flip_one, flip_zero], atol=0.02)
    chances, _ = blend.link.chance_of_error(blend.votes(votes), labels)
    assert chances.mean() == pytest.approx(flipped.mean(), abs=0.015)


def test_of_two_equal_candidates_the_cheaper_stays():
    votes, labels, _ = draw(0.1, 0.1, rows=2000)
    twins = Stack(votes[[0, 0]], labels, np.ones(len(labels)))
    dear, cheap = twins.contributions(prices=np.array([2.0, 0.1]))
    assert dear < 0.01 * cheap
