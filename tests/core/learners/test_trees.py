import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from softmargin.encoded import Encoded
from softmargin.learners.trees.binning import Bins
from softmargin.learners.trees.learner import BinnedSample, TreeLearner
from tests.support.fitting import sample_of

EXACT = {"sample_fraction": 1, "feature_fraction": 1, "threshold_fraction": 1, "smoothing": 0}


def grow(sample, depth, weights=None, **params):
    learner = TreeLearner(BinnedSample(sample), depth=depth, output="confidence", **EXACT | params)
    weights = np.ones(len(sample.labels)) if weights is None else weights
    signs = (2 * sample.labels - 1).astype(np.float32)
    tree, outputs = learner.fit(signs, weights / weights.sum(), np.random.default_rng(0))
    return learner.pack([tree]), outputs


@pytest.mark.parametrize("depth", [1, 3, 5])
def test_a_tree_equals_scikit_learns(depth):
    random = np.random.default_rng(depth)
    x = random.integers(30, size=(2000, 6))
    labels, weights = x[:, 0] + x[:, 1] + random.normal(0, 15, 2000) > 30, random.random(2000) + 0.1
    rival = DecisionTreeRegressor(max_depth=depth).fit(x, 2.0 * labels - 1, weights)
    np.testing.assert_allclose(grow(sample_of(x, labels), depth, weights)[1], rival.predict(x), atol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_training_batches_and_single_rows_reach_the_same_leaves(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(200, 9000))
    x = np.column_stack(
        [random.normal(size=(rows, 3)), random.integers(7, size=rows), random.integers(90, size=rows)]
    )
    labels = x[:, 0] + np.sin(x[:, 3:]).sum(axis=1) + random.normal(size=rows) > 0
    x[random.random(x.shape) < 0.1] = np.nan
    sample = sample_of(x, labels, [0, 0, 0, 7, 90])
    trees, outputs = grow(sample, 1 + 2 * seed, sample_fraction=[0.3, 0.7][seed % 2], feature_fraction=0.6)

    np.testing.assert_array_equal(trees.outputs(Encoded(sample.matrix))[0], outputs)
    for count in (1, 50, rows):
        votes = np.zeros((count, 1))
        trees.add_votes(Encoded(sample.matrix[:count]), np.ones(1), np.zeros(1, np.int32), votes)
        np.testing.assert_array_equal(votes[:, 0], outputs[:count])


@pytest.mark.parametrize(
    ("values", "labels", "levels"),
    [
        pytest.param([1, 2, 3, np.nan], [0, 0, 1, 1], 0, id="missing with the high values"),
        pytest.param([1, 2, 3, np.nan], [0, 1, 1, 0], 0, id="missing with the low values"),
        pytest.param([1, 2, 3, np.nan], [0, 0, 0, 1], 0, id="missing alone"),
        pytest.param([0, 1, 2, 3, 4, np.nan], [1, 0, 1, 0, 0, 1], 5, id="a set of categories"),
        pytest.param(range(300), np.arange(300) % 3 == 0, 300, id="a set of many categories"),
        pytest.param([1, np.nextafter(np.float32(1), 2)], [0, 1], 0, id="neighbouring floats"),
        pytest.param([-3e38, 3e38], [0, 1], 0, id="huge values"),
    ],
)
def test_one_split_separates(values, labels, levels):
    sample = sample_of(np.repeat(list(values), 10)[:, None], np.repeat(labels, 10), [levels])
    np.testing.assert_allclose(grow(sample, 1)[1], 2 * sample.labels - 1)


@pytest.mark.parametrize(("cut", "side"), [(2, 1), (7, -1)])
def test_a_value_that_was_never_missing_follows_the_heavier_side(cut, side):
    x = np.arange(10.0)[:, None]
    trees, _ = grow(sample_of(x, x[:, 0] > cut), 1)
    assert trees.outputs(Encoded(np.full((1, 1), np.nan, np.float32))).item() == side


def test_many_categories_that_say_nothing_share_one_bin():
    random = np.random.default_rng(0)
    sample = sample_of(random.integers(1000, size=(5000, 1)), random.integers(2, size=5000), [1000])
    assert len(np.unique(Bins.fit(sample).apply(sample.matrix))) == 1


def test_a_mostly_zero_column_keeps_its_bins_for_the_rest():
    values = np.r_[np.zeros(4000), np.arange(1, 501)]
    sample = sample_of(values[:, None], values > 250)
    assert len(np.unique(Bins.fit(sample).apply(sample.matrix))) > 55
