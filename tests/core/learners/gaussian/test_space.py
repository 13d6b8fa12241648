import numpy as np
import pytest

from softmargin.encoded import Encoded
from softmargin.learners.gaussian.space import MOST_CATEGORIES, Space, square_distances
from softmargin.learners.sample import Sample

NAN = np.nan


def fit(rows, levels, sample_weight=None, scale=True):
    sample_weight = np.ones(len(rows)) if sample_weight is None else np.array(sample_weight, float)
    sample = Sample(
        Encoded(np.array(rows, np.float32)), np.array(levels), np.zeros(len(rows), np.int32), sample_weight, 2
    )
    return Space.fit(sample, scale=scale)


@pytest.mark.parametrize(
    ("column", "levels", "scale", "value", "point"),
    [
        ([1, 5, NAN], 0, True, 7, [2]),
        ([1, 5, NAN], 0, False, 7, [4]),
        ([1, 5, NAN], 0, True, NAN, [0]),
        ([0.1, 0.1, 0.1], 0, True, 9, [0]),
        ([NAN, NAN], 0, True, 9, [0]),
        ([-3e38, 3e38], 0, True, 3e38, [1]),
        ([0, 1e-30], 0, True, -3e38, [-1e12]),
        ([0, 1, 2], 3, True, 1, [0, 1, 0]),
        ([0, 1, 2], 3, True, NAN, [0, 0, 0]),
        ([0, 2, 2], 3, True, 1, [0, 0]),
        ([NAN, NAN], 3, True, 1, [0]),
    ],
)
def test_a_value_becomes_a_finite_point(column, levels, scale, value, point):
    space = fit([[cell] for cell in column], [levels], scale=scale)
    np.testing.assert_allclose(space.transform(np.array([[value]], np.float32)), [point], rtol=1e-6)


def test_only_the_most_frequent_of_many_categories_get_an_axis():
    space = fit([[code] for code in [*range(5000), 4999]], [5000])
    assert space.width == MOST_CATEGORIES
    assert space.transform(np.array([[4999], [4998]], np.float32)).sum(axis=1).tolist() == [1, 0]


def test_copies_act_like_repeated_rows():
    weighted, repeated = fit([[1], [4]], [0], sample_weight=[3, 1]), fit([[1], [1], [1], [4]], [0])
    np.testing.assert_allclose([weighted.means, weighted.factors], [repeated.means, repeated.factors])


@pytest.mark.parametrize("width", [1, 4, 7])
def test_square_distances(width):
    points = np.random.default_rng(0).normal(size=(50, width)).astype(np.float32)
    distances = np.empty(50, np.float32)
    square_distances(points[0], np.ascontiguousarray(points.T), distances)
    np.testing.assert_allclose(distances, ((points - points[0]) ** 2).sum(axis=1), rtol=1e-5)
