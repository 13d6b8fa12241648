import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp, softmax

from softmargin.boosting.boosters import LARGEST_STEP, ExponentialBooster
from tests.support.fitting import fit_once, noisy_rings, predict

NO_SAMPLING = {"sample_fraction": 1, "feature_fraction": 1}


def plain_adaboost(x, y, phi, rounds):
    """Each round's error and step, with the best of all ±1 stumps."""
    stumps = [
        sign * np.where(column > cut, 1, -1) for column in x for cut in np.unique(column) for sign in (1, -1)
    ]
    agreement, margins = np.array(stumps) * y, np.zeros(len(y))
    for _ in range(rounds):
        errors = (agreement < 0) @ softmax(-margins / 2)
        error = errors.min()
        step = np.log(phi * (1 - error) / (error * (1 - phi)))
        margins += step * agreement[errors.argmin()]
        yield error, step


@pytest.mark.parametrize("phi", [0.5, 0.55, 0.47])
def test_adaboost_with_stumps_follows_the_formulas_round_by_round(phi):
    random = np.random.default_rng(3)
    x = random.integers(40, size=(3, 300)) / 8
    y = np.where(x[0] + x[1] - x[2] + random.normal(size=300) > 2.5, 1, -1)
    columns = {"a": x[0], "b": x[1], "c": x[2], "y": y}
    model = fit_once(columns, depth=1, output="sign", phi=phi, rounds=15, **NO_SAMPLING)
    ours = [(entry.weighted_error, entry.hypothesis_weight) for entry in model.history.rounds]
    np.testing.assert_allclose(ours, list(plain_adaboost(x, y, phi, 15)), rtol=1e-8)


@pytest.mark.parametrize(("c", "p"), [(0, 2), (0.05, 2), (0.5, 2), (0.1, 1), (0.02, 3.5)])
def test_each_step_minimises_the_regularised_loss(c, p):
    random = np.random.default_rng(0)
    sample_weight = random.integers(1, 4, 200).astype(float)
    booster = ExponentialBooster(np.ones(200, np.float32), sample_weight, c=c, p=p)
    margins, influence, total = np.zeros(200), np.zeros(200), 0.0
    for _ in range(12):
        agreement = random.normal(0.2, 0.5, 200).clip(-1, 1).astype(np.float32)
        weights = booster.weights.copy()

        def exponents(step, now=(margins, influence, total, agreement, weights)):
            margins, influence, total, agreement, weights = now
            mistrust = sample_weight.sum() * (influence + step * weights) / (total + step) / sample_weight
            return (
                np.log(sample_weight)
                - (margins + step * agreement.astype(float) + c * (total + step) * mistrust**p) / 2
            )

        best = minimize_scalar(lambda step: logsumexp(exponents(step)), bounds=(1e-9, LARGEST_STEP)).x
        step = booster.add(agreement).weight
        assert step == pytest.approx(best, rel=1e-3)
        np.testing.assert_allclose(booster.weights, softmax(exponents(step)), rtol=1e-9)
        margins, influence, total = (
            margins + step * agreement.astype(float),
            influence + step * weights,
            total + step,
        )
    np.testing.assert_allclose(booster.influence(), influence / total, rtol=1e-9)


@pytest.mark.parametrize("output", ["sign", "confidence"])
def test_adaboost_reg_without_regularisation_is_adaboost(output):
    columns, _ = noisy_rings(300)
    plain, regularised = (
        fit_once(columns, algorithm, output=output, rounds=30, **params)
        for algorithm, params in (("adaboost", {}), ("adaboost_reg", {"c": 0}))
    )
    np.testing.assert_array_equal(predict(plain, columns).votes, predict(regularised, columns).votes)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("algorithm", "params"), [("adaboost", {"output": "sign"}), ("adaboost_reg", {"c": 0.1})]
)
def test_a_weight_of_two_is_a_repeated_row(algorithm, params, seed):
    columns, _ = noisy_rings(300, classes=2 + seed % 2, seed=seed)
    random = np.random.default_rng(seed)
    columns["kind"], weights = random.choice(list("pqrst"), 300), random.integers(1, 3, 300)
    settings = {"rounds": 40, "depth": 4, **params, **NO_SAMPLING}
    weighted = fit_once(columns | {"w": weights}, algorithm, weight="w", **settings)
    repeated = fit_once(
        {name: np.repeat(values, weights) for name, values in columns.items()}, algorithm, **settings
    )
    np.testing.assert_allclose(predict(weighted, columns).votes, predict(repeated, columns).votes, atol=1e-6)


def test_a_soft_margin_resists_wrong_labels():
    (columns, _), (unseen, truth) = noisy_rings(1000, noise=0.2), noisy_rings(3000, seed=1)
    hard, soft = (
        np.mean(predict(model, unseen).labels != truth)
        for model in (fit_once(columns), fit_once(columns, "adaboost_reg", c=0.3))
    )
    assert soft < 0.6 * hard
