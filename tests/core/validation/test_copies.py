"""Labels here are pure noise, so an AUC well above a half means that validation saw a copy."""

import numpy as np
import pytest

from softmargin.encoded import Encoded, SparseBlock
from softmargin.learners.sample import Sample
from softmargin.validation.copies import exact_copies
from softmargin.validation.interpolation import find_interpolation
from softmargin.validation.near_copies import near_copies
from softmargin.validation.points import points_of
from tests.support.fitting import sample_of, train

TREES = {"algorithm": "adaboost_reg", "params": {"c": 0.03, "rounds": 20, "depth": 8}, "folds": 3}


def copied(rows, random):
    return rows[random.integers(len(rows), size=500)]


def jittered(rows, random):
    return copied(rows, random) + random.normal(0, 0.05, (500, rows.shape[1]))


def interpolated(rows, random):
    nearest = np.argsort(((rows[:, None] - rows) ** 2).sum(axis=2), axis=1)[:, 1:6]
    starts = random.integers(len(rows), size=500)
    ends = nearest[starts, random.integers(5, size=500)]
    return rows[starts] + random.random((500, 1)) * (rows[ends] - rows[starts])


@pytest.mark.parametrize(
    ("levels", "oversample"), [(0, copied), (3, copied), (0, jittered), (0, interpolated)]
)
def test_an_oversampled_class_of_noise_shows_no_skill(levels, oversample):
    random = np.random.default_rng(0)
    rows = random.integers(levels, size=(600, 5)) if levels else random.normal(size=(600, 8))
    rows = np.vstack([rows, oversample(rows[:60], random)]).round(4)
    columns = {f"x{at}": column for at, column in enumerate(rows.T)}
    trained = train(columns | {"y": np.repeat([1, 0, 1], [60, 540, 500])}, **TREES)
    assert trained.model.summary.metrics.validation.auc < 0.65
    assert trained.model.summary.split.by == "random"
    assert np.isfinite(trained.report.scores).all()


def test_rows_that_are_the_same_by_coincidence_are_no_copies():
    random = np.random.default_rng(0)
    x = random.integers(3, size=(600, 4))
    labels = (x[:, 0] + x[:, 1] + random.integers(2, size=600)) > 2
    assert len(set(exact_copies(sample_of(x, labels)))) == 600


def test_rows_in_honest_clusters_are_neither_near_copies_nor_made():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=900)
    x = 10 * random.normal(size=(3, 6))[labels] + random.normal(size=(900, 2)) @ random.normal(size=(2, 6))
    points = points_of(sample_of(x, labels).rows)
    assert near_copies(points, labels, np.arange(900)).size == 0
    assert find_interpolation(points, labels, np.arange(900)) is None


def test_rows_that_differ_in_one_column_are_not_made():
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1], [1000, 100])
    x = np.column_stack(
        [random.normal(size=1100) / 5, 3 * random.normal(size=(100, 3))[np.arange(1100) % 100]]
    )
    assert find_interpolation(x.astype(np.float32), labels, np.arange(1100)) is None


def test_texts_are_copies_only_if_they_are_the_same():
    words = np.array([0, 1, 2, 3, 0, 1, 0, 3], np.int32)
    texts = SparseBlock(np.arange(0, 9, 2), words, np.ones(8, np.float32))
    rows = Encoded(np.empty((4, 0), np.float32), (texts,))
    groups = exact_copies(Sample(rows, np.empty(0, np.int32), np.array([0, 1, 0, 1]), np.ones(4), 2))
    assert groups[0] == groups[2]
    assert len(set(groups)) == 3
