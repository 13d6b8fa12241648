import numpy as np

from softmargin.search.folds import assign_folds
from tests.support.fitting import sample_of

RANDOM = np.random.default_rng(0)


def test_a_table_sorted_by_class_gives_every_fold_its_share():
    labels = np.repeat([0, 1, 2], [80, 16, 4])
    folds = assign_folds(sample_of(RANDOM.normal(size=(100, 2)), labels), 4, seed=0)
    assert [np.bincount(labels[folds == fold]).tolist() for fold in range(4)] == [[20, 4, 1]] * 4


def test_copies_of_a_row_share_a_fold():
    x = np.tile(RANDOM.normal(size=(100, 4)), (3, 1))
    folds = assign_folds(sample_of(x, RANDOM.integers(2, size=300)), 4, seed=0).reshape(3, 100)
    assert (folds == folds[0]).all()


def test_rows_that_are_alike_by_coincidence_do_not():
    x = RANDOM.integers(2, size=(200, 2))
    folds = assign_folds(sample_of(x, x[:, 0] ^ x[:, 1]), 4, seed=0)
    assert len(set(zip(folds, map(tuple, x), strict=True))) == 4 * 4
