from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from softmargin.learners.trees.combinations import choose_combinations
from softmargin.learners.trees.statistics import Statistics
from tests.support.fitting import sample_of

ROWS = 6000


def codes(*levels, seed=0):
    return np.random.default_rng(seed).integers(levels, size=(ROWS, len(levels)))


def fitted(sample, combinations, keeps_rare=False):
    return Statistics.fit(sample, combinations, keeps_rare, lambda: None)


def looked_up(statistics, matrix):
    binned = np.empty((statistics.width, len(matrix)), np.uint8)
    statistics.fill(np.ascontiguousarray(matrix, np.float32), binned)
    return binned


def test_the_bins_follow_each_values_count_and_share():
    x = codes(20)
    labels = np.random.default_rng(1).random(ROWS) < x[:, 0] / 19
    statistics, _ = fitted(sample_of(x, labels, [20]), [(0,)])
    counts, shares = looked_up(statistics, np.arange(20)[:, None])
    assert (
        np.diff(shares[np.argsort(np.bincount(x[:, 0], labels) / np.bincount(x[:, 0]))].astype(int)) >= 0
    ).all()
    assert shares[0] < 5 < 90 < shares[-1]
    np.testing.assert_allclose(2 ** ((counts - 1) / 3), np.bincount(x[:, 0]), rtol=0.15)


@pytest.mark.parametrize("copies", [1, 3])
def test_a_training_row_is_not_told_its_own_label_nor_that_of_its_copies(copies):
    originals = np.arange(ROWS) // copies
    x, labels = codes(3000)[originals], codes(2, seed=1)[originals, 0]
    sample = replace(sample_of(x, labels, [3000]), groups=originals)
    statistics, own = fitted(sample, [(0,)])
    assert roc_auc_score(labels, own[1]) == pytest.approx(0.5, abs=0.04)
    assert roc_auc_score(labels, looked_up(statistics, x)[1]) > 0.8


def test_a_rare_combination_is_forgotten_unless_it_is_asked_for():
    x, labels = codes(2000, 2000, 2), codes(2, seed=1)[:, 0]
    sample = sample_of(x, labels, [2000, 2000, 2])
    forgetful, _ = fitted(sample, [(0, 1)])
    assert len(np.unique(forgetful.buckets, axis=0)) == 1
    assert roc_auc_score(labels, looked_up(fitted(sample, [(0, 1)], keeps_rare=True)[0], x)[1]) > 0.9


def test_many_classes_keep_the_commonest_of_each_value():
    x = codes(100)
    statistics, _ = fitted(sample_of(x, x[:, 0] % 30, [100]), [(0,)])
    assert np.mean(looked_up(statistics, x)[1] - 2 == x[:, 0] % 30) > 0.97


def test_the_pair_that_decides_the_label_is_chosen_and_chance_pairs_are_not():
    x = codes(20, 30, 20, 25)
    effects = np.random.default_rng(1).random((20, 20))
    labels = np.random.default_rng(2).random(ROWS) < effects[x[:, 0], x[:, 2]]
    chosen = choose_combinations(sample_of(x, labels, [20, 30, 20, 25]), 5, lambda: None)
    assert chosen[-1] == (0, 2)
    by_chance = choose_combinations(sample_of(x, codes(2, seed=3)[:, 0], [20, 30, 20, 25]), 40, lambda: None)
    assert sorted(by_chance) == [(0,), (1,), (2,), (3,)]


def test_no_combination_is_the_whole_row():
    x = codes(20, 20)
    labels = (x[:, 0] * 7 + x[:, 1] ** 2) % 3 == 0
    assert sorted(choose_combinations(sample_of(x, labels, [20, 20]), 40, lambda: None)) == [(0,), (1,)]


def test_a_number_is_an_id_only_if_its_values_say_more_than_their_order():
    x = codes(300, 300)
    chances = (np.random.default_rng(1).random(300)[x[:, 0]] + x[:, 1] / 300) / 2
    labels = np.random.default_rng(2).random(ROWS) < chances
    assert choose_combinations(sample_of(x, labels), 40, lambda: None) == [(0,)]
