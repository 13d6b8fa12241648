import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from softmargin.encoded import Encoded
from softmargin.errors import InvalidInputError
from softmargin.learners.gaussian.rbf import RbfLearner
from softmargin.learners.gaussian.svm import SvmLearner
from softmargin.learners.sample import Sample

ROWS, COUNT = 300, 11
LEVELS = np.array([0, 0, 0, 4], np.int32)
EXTREME = np.array([[3e38, -3e38, 0, 1], [np.nan] * 4, [1e-45, 0, 3e38, 3]], np.float32)


@cache
def fitted(kind, output="confidence", scale=True):
    """The matrix, the packed hypotheses, and the values that `fit` reported."""
    random = np.random.default_rng(0)
    matrix = np.column_stack([random.normal(size=(ROWS, 3)), random.integers(4, size=ROWS)]).astype(
        np.float32
    )
    labels = (matrix[:, 0] + matrix[:, 3] + random.normal(size=ROWS) > 1.5).astype(np.int32)
    matrix[random.random(matrix.shape) < 0.05] = np.nan
    if not scale:
        matrix[: len(EXTREME)] = EXTREME
    sample = Sample(Encoded(matrix), LEVELS, labels, np.ones(ROWS), 2)
    if kind == "rbf":
        learner = RbfLearner(sample, centers=5, steps=3, ridge=1e-6, scale=scale, output=output)
    else:
        learner = SvmLearner(
            sample, svm_c=1000, sigma="total_variance", sample_fraction=0.3, scale=scale, output=output
        )
    signs = (2 * labels - 1).astype(np.float32)
    fits = [learner.fit(signs, random.dirichlet(np.ones(ROWS)), random) for _ in range(COUNT)]
    return (
        matrix,
        learner.pack([hypothesis for hypothesis, _ in fits]),
        np.array([values for _, values in fits]),
    )


def reloaded(packed, **changes):
    arrays = packed.arrays()
    return type(packed).from_arrays(
        arrays | {name: change(arrays[name]) for name, change in changes.items()}, LEVELS
    )


def votes_of(packed, matrix, weights):
    votes = np.zeros((len(matrix), 3))
    packed.add_votes(Encoded(matrix), weights, np.arange(COUNT, dtype=np.int32) % 3, votes)
    return votes


@pytest.mark.parametrize("kind", ["rbf", "svm"])
@pytest.mark.parametrize(("output", "scale"), [("sign", True), ("confidence", True), ("confidence", False)])
def test_the_packed_form_gives_what_training_saw(kind, output, scale):
    matrix, packed, reported = fitted(kind, output, scale)
    np.testing.assert_array_equal(reloaded(packed).outputs(Encoded(matrix)), reported)
    assert np.abs(reported).max() <= 1
    assert (np.abs(reported) == 1).all() == (output == "sign")


@pytest.mark.parametrize("kind", ["rbf", "svm"])
def test_votes_are_weighted_outputs_whatever_the_batch(kind):
    matrix, packed, reported = fitted(kind)
    weights = np.arange(COUNT) % 4 / 10
    votes = votes_of(packed, matrix, weights)
    np.testing.assert_allclose(
        votes.T, [weights[column::3] @ reported[column::3] for column in range(3)], atol=1e-12
    )
    np.testing.assert_array_equal(votes_of(packed, matrix[-1:], weights), votes[-1:])
    assert packed.outputs(Encoded(matrix[:0])).shape == (COUNT, 0)


@pytest.mark.parametrize(
    ("kind", "name", "change"),
    [
        ("rbf", "space_sources", lambda array: array + 1),
        ("rbf", "space_sources", lambda array: array - 1),
        ("rbf", "space_means", lambda array: array[1:]),
        ("rbf", "is_sign", lambda array: array[:0]),
        ("rbf", "centers", lambda array: array[:0]),
        ("rbf", "centers", lambda array: array[:, 1:]),
        ("rbf", "gammas", lambda array: array.T),
        ("rbf", "heights", lambda array: array * np.nan),
        ("svm", "vectors", lambda array: array[:, 1:]),
        ("svm", "vectors", lambda array: array[1:]),
        ("svm", "starts", lambda array: array + 1),
        ("svm", "starts", lambda array: array[[0, 2, 1, *range(3, COUNT + 1)]]),
        ("svm", "starts", lambda array: array * (array == array[-1])),
        ("svm", "indices", lambda array: array - 1),
        ("svm", "coefficients", lambda array: array[1:]),
        ("svm", "intercepts", lambda array: array.astype(np.float64)),
    ],
)
def test_forged_arrays_are_refused(kind, name, change):
    with pytest.raises(InvalidInputError, match="not a usable model file"):
        reloaded(fitted(kind)[1], **{name: change})


@pytest.mark.parametrize("kind", ["rbf", "svm"])
@pytest.mark.parametrize("value", [3e38, -3e38, 0])
def test_any_accepted_numbers_give_finite_votes(kind, value):
    matrix, packed, _ = fitted(kind)
    for name, array in packed.arrays().items():
        if array.dtype.kind == "f":
            forged = reloaded(packed, **{name: lambda array: np.full_like(array, value)})
            assert np.abs(forged.outputs(Encoded(np.vstack([matrix[:5], EXTREME])))).max() <= 1


def test_scoring_does_not_import_scikit_learn():
    program = "import sys, softmargin.model.file; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
