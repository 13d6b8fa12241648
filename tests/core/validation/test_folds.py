import numpy as np
import pytest

from softmargin.validation.folds import forward_folds, grouped_folds

RANDOM = np.random.default_rng(0)


def test_a_table_sorted_by_class_gives_every_fold_its_share():
    labels = np.repeat([0, 1, 2], [80, 16, 4])
    folds = grouped_folds(np.arange(100), labels, 4, seed=0)
    assert [np.bincount(labels[fold.held_out]).tolist() for fold in folds] == [[20, 4, 1]] * 4


@pytest.mark.parametrize("entities", [2, 3, 40])
def test_a_group_is_never_on_both_sides(entities):
    groups = RANDOM.permutation(np.arange(200) % entities)
    folds = grouped_folds(groups, RANDOM.integers(3, size=200), 5, seed=0)
    assert len(folds) == min(entities, 5)
    assert sorted(np.concatenate([fold.held_out for fold in folds])) == list(range(200))
    assert not any(set(groups[fold.training]) & set(groups[fold.held_out]) for fold in folds)


@pytest.mark.parametrize("distinct", [2, 3, 10, 1000])
def test_later_rows_are_scored_by_earlier_ones_and_every_row_gets_a_vote(distinct):
    times = RANDOM.integers(distinct, size=200).astype(float)
    *forward, earliest = folds = forward_folds(times, 4)
    assert len(forward) >= 2
    assert all(fold.validates and times[fold.training].max() < times[fold.held_out].min() for fold in forward)
    assert not earliest.validates
    assert not set(earliest.training) & set(earliest.held_out)
    assert sorted(np.concatenate([fold.held_out for fold in folds])) == list(range(200))
