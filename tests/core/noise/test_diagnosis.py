"""On votes that are made up, so that the true classes and the noise are known."""

import numpy as np
import pytest
from scipy.special import softmax

from softmargin.noise.diagnosis import diagnose
from softmargin.noise.likelihood import Budget, Labels
from softmargin.noise.model import chances_of_error


def classes_and_votes(shares, separation, rows=4000, seed=0):
    random = np.random.default_rng(seed)
    true = random.choice(len(shares), rows, p=shares)
    votes = random.normal(size=(rows, len(shares))) + separation * np.eye(len(shares))[true]
    return random, true, votes[:, 1:] - votes[:, :1] if len(shares) == 2 else votes


def examine(votes, given, labellers=None, tick=lambda: None):
    labellers = np.zeros(len(given), int) if labellers is None else labellers
    found = diagnose(
        votes, Labels(given, labellers, np.ones(len(given)), max(votes.shape[1], 2)), Budget(tick)
    )
    return found, chances_of_error(found.noise.posterior(found.probabilities, given, labellers), given)


@pytest.mark.parametrize("classes", [2, 4, 40])
def test_the_confused_pair_is_found_in_its_direction(classes):
    random, true, votes = classes_and_votes(np.full(classes, 1 / classes), 3 + np.log(classes) / 2, rows=6000)
    given = np.where((true == 1) & (random.random(len(true)) < 0.3), 0, true)
    found, scores = examine(votes, given)
    expected = np.eye(classes)
    expected[1, :2] = 0.3, 0.7
    np.testing.assert_allclose(found.noise.confusion, expected, atol=0.08)
    assert found.believed.confusion[1, 0] > 0.2
    assert scores.mean() == pytest.approx(np.mean(given != true), abs=0.015)
    low, high = found.noise_range
    assert low <= np.mean(given != true) <= high < low + 0.08


def test_two_classes_confused_both_ways_are_told_from_two_that_overlap():
    random, true, votes = classes_and_votes(np.full(4, 1 / 4), 4)
    swapped = np.where((true < 2) & (random.random(len(true)) < 0.25), 1 - true, true)
    confusion = examine(votes, swapped)[0].noise.confusion
    np.testing.assert_allclose([confusion[0, 1], confusion[1, 0]], 0.25, atol=0.05)

    votes[true < 2, :2] = 4 + random.normal(size=((true < 2).sum(), 2)) + np.eye(2)[true[true < 2]]
    assert examine(votes, true)[1].mean() < 0.03


def test_each_labellers_care_is_found_even_one_who_inverts():
    random, true, votes = classes_and_votes([0.5, 0.5], 2)
    slips, who = np.array([0.02, 0.5, 0.1, 0.02, 0.9]), random.integers(5, size=len(true))
    found, _ = examine(votes, true ^ (random.random(len(true)) < slips[who]), who)
    np.testing.assert_allclose(found.noise.slips, slips, atol=0.06)
    assert found.noise.labeller_weights(who)[1] < 0.15


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.98, 0.02], [0.6, 0.3, 0.1]])
def test_overlap_is_not_taken_for_noise_but_widens_the_range(shares):
    _, true, votes = classes_and_votes(shares, 1.2)
    found, scores = examine(votes, true)
    assert scores.mean() < 0.03
    assert np.mean(scores[true == len(shares) - 1] > 0.5) < 0.1
    assert not found.believed.slips.any()
    assert found.noise_range[0] == 0
    assert found.noise_range[1] > np.mean(found.probabilities.argmax(axis=1) != true)


def test_a_little_chance_in_a_large_table_stays_in_the_probabilities():
    random = np.random.default_rng(0)
    votes = random.normal(size=(30_000, 1))
    chance = 0.06 + 0.8 * softmax(np.hstack([0 * votes, 1.5 * votes - 1.5]), axis=1)[:, 1]
    found, _ = examine(votes, (random.random(len(votes)) < chance).astype(int))
    np.testing.assert_allclose(found.believed.confusion, np.eye(2), atol=0.01)
    assert found.believed.slips[0] < 0.01


def test_the_range_holds_over_many_tables():
    held = []
    for seed in range(30):
        random, true, votes = classes_and_votes([0.6, 0.4], 1.5 + seed % 3, rows=800, seed=seed)
        rates = [(0, 0), (0.15, 0.15), (0.3, 0), (0, 0.3), (0.05, 0.05)][seed % 5]
        wrong = random.random(len(true)) < np.array(rates)[true]
        low, high = examine(votes, true ^ wrong)[0].noise_range
        held.append(low <= wrong.mean() <= high)
    assert np.mean(held) >= 0.9


def test_a_diagnosis_can_be_cancelled():
    def cancel():
        raise InterruptedError

    _, true, votes = classes_and_votes([0.5, 0.5], 2, rows=100)
    with pytest.raises(InterruptedError):
        examine(votes, true, tick=cancel)
