from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_moons

from softmargin.learners.gaussian.energy import Fit, Problem, differentiate, evaluate, in_blocks
from softmargin.learners.gaussian.rbf import RbfLearner
from tests.support.direct import Rows
from tests.support.references import PlainNet

DEFAULTS = {"centers": 6, "steps": 5, "ridge": 1e-6, "scale": True, "output": "confidence"}
MOONS = Rows.of(*make_moons(700, noise=0.3, random_state=0))


def outputs_of(rows, sample=None, seed=0, **params):
    sample = sample or rows.sample
    learner = RbfLearner(sample, **DEFAULTS | params)
    return learner.fit(
        rows.signs, sample.sample_weight / sample.sample_weight.sum(), np.random.default_rng(seed)
    )[1]


@pytest.mark.parametrize(("rows", "width", "ridge"), [(50, 1, 1e-3), (400, 5, 1e-6), (1300, 8, 1e-2)])
def test_the_gradient_matches_finite_differences(rows, width, ridge):
    random = np.random.default_rng(rows)
    points, weights = random.normal(size=(rows, width)), random.dirichlet(np.ones(rows))
    signs = np.sign(points[:, 0] + random.normal(size=rows))
    shape = np.column_stack([points[:3], random.uniform(0.5, 1, 3) * width**0.5]).astype(np.float32)
    problem = Problem(in_blocks(points), in_blocks(signs), in_blocks(weights), ridge, 1e-3)
    fit, gradient = Fit.allocate(problem, 3), np.empty(shape.shape)
    energy = evaluate(problem, shape, fit)
    differentiate(problem, shape, fit, gradient)

    plain, start = PlainNet(points, signs, weights, ridge), shape.astype(np.float64)
    differences = approx_fprime(start.ravel(), lambda flat: plain.energy(flat.reshape(shape.shape)), 1e-6)
    assert energy == pytest.approx(plain.energy(start), rel=1e-5)
    np.testing.assert_allclose(gradient.ravel(), differences, atol=1e-3 * np.abs(differences).max())


@pytest.mark.parametrize("seed", range(3))
def test_a_net_is_the_one_that_plain_numpy_finds(seed):
    points = ((MOONS.matrix - MOONS.matrix.mean(axis=0)) / MOONS.matrix.std(axis=0)).astype(np.float64)
    plain = PlainNet(points, MOONS.signs, np.full(len(MOONS), 1 / len(MOONS)), ridge=1e-6)
    expected = plain.fit(6, 5, np.random.default_rng(seed)).clip(-1, 1)
    np.testing.assert_allclose(outputs_of(MOONS, seed=seed), expected, atol=0.01)


def test_more_steps_fit_better():
    errors = [np.mean((outputs_of(MOONS, centers=4, steps=steps) - MOONS.signs) ** 2) for steps in (0, 2, 10)]
    assert errors[0] > errors[1] > errors[2]


def test_copies_act_like_repeated_rows():
    sample_weight = np.random.default_rng(0).integers(1, 4, len(MOONS))
    weighted = outputs_of(MOONS, replace(MOONS.sample, sample_weight=sample_weight.astype(float)))
    repeated = outputs_of(MOONS[np.repeat(np.arange(len(MOONS)), sample_weight)])
    np.testing.assert_allclose(np.repeat(weighted, sample_weight), repeated, atol=0.01)


@pytest.mark.parametrize("ridge", [0.0, 1e-6])
def test_more_centres_than_distinct_rows_still_fit_them(ridge):
    rows = Rows.of(np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (9, 1)), np.tile([0, 1, 1, 0], 9))
    np.testing.assert_allclose(outputs_of(rows, centers=60, ridge=ridge), rows.signs, atol=0.01)


def test_identical_rows_give_their_mean_label():
    np.testing.assert_allclose(outputs_of(Rows.of(np.ones((4, 2)), [1, 1, 1, 0])), 0.5, atol=0.01)
