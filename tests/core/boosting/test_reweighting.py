from functools import cache

import numpy as np
import pytest

from softmargin.boosting import reweighting
from softmargin.boosting.lp import lp_path, solve_lp
from softmargin.boosting.qp import qp_path, solve_qp
from tests.support.references import clarabel_qp, highs_lp

NUS = [1e-9, 0.05, 0.3, 0.7, 1.0]
CS = [0.01, 1.0, 100.0, 1e4]


@cache
def case(name):
    """An agreement matrix and the rows' weights."""
    random = np.random.default_rng(0)
    rows = 3000 if name.startswith("large") else 150
    real = np.tanh(0.3 + 0.4 * random.normal(size=rows) + random.normal(size=(20, rows)))
    signs, ones = np.sign(real), np.ones(rows)
    agreement, sample_weight = {
        "real": (real, ones),
        "signs": (signs, ones),
        "uneven sample_weight": (real, random.lognormal(0, 3, rows)),
        "mostly weightless rows": (real, np.where(random.random(rows) < 0.3, 1, 1e-12)),
        "repeated hypotheses": (signs[[0, 1, 2, 0, 1, 2, 0]], ones),
        "opposite hypotheses": (np.vstack([signs[:4], -signs[:4]]), ones),
        "one hypothesis": (signs[:1], ones),
        "a perfect hypothesis": (np.vstack([signs, ones]), ones),
        "only harmful hypotheses": (-np.abs(real), ones),
        "more hypotheses than rows": (signs[:, :6], ones[:6]),
        "large": (real, random.integers(1, 4, rows).astype(float)),
        "large with ties": (signs[:5], ones),
    }[name]
    return np.ascontiguousarray(agreement, np.float32), sample_weight


every_case = pytest.mark.parametrize(
    "name",
    [
        "real",
        "signs",
        "uneven sample_weight",
        "mostly weightless rows",
        "repeated hypotheses",
        "opposite hypotheses",
        "one hypothesis",
        "a perfect hypothesis",
        "only harmful hypotheses",
        "more hypotheses than rows",
        "large",
        "large with ties",
    ],
)


def assert_distributions(found):
    for shares in (found.weights, found.influence):
        assert shares.min() >= 0
        assert shares.sum() == pytest.approx(1)


@every_case
def test_lp_matches_highs_and_has_the_nu_property(name):
    agreement, sample_weight = case(name)
    shares = sample_weight / sample_weight.sum()
    for nu, found in zip(NUS, lp_path(agreement, sample_weight, NUS), strict=True):
        assert found.objective == pytest.approx(highs_lp(agreement, sample_weight, nu), rel=1e-4, abs=1e-6)
        assert_distributions(found)
        margins = found.weights @ agreement
        assert shares @ (margins < found.rho - 1e-9) <= nu + 1e-9
        assert shares @ (margins <= found.rho + 1e-9) >= nu - 1e-9
        # The influence solves the dual: within its bounds, no hypothesis has an edge above the objective.
        assert (found.influence <= 1.0001 * shares / nu).all()
        assert (agreement @ found.influence).max() == pytest.approx(found.objective, abs=1e-4)


@every_case
def test_qp_matches_clarabel(name):
    agreement, sample_weight = case(name)
    for c, found in zip(CS, qp_path(agreement, sample_weight, CS), strict=True):
        assert_distributions(found)
        b = found.weights / found.rho
        objective = b @ b + c * np.average(np.maximum(1 - b @ agreement, 0), weights=sample_weight)
        assert objective == pytest.approx(found.objective)
        assert objective == pytest.approx(clarabel_qp(agreement, sample_weight, c), rel=1e-4)


@pytest.mark.parametrize(("solve", "value"), [(solve_lp, 0.4), (solve_qp, 30)])
class TestBoth:
    def test_copies_act_like_repeated_rows(self, solve, value):
        agreement, ones = case("real")
        sample_weight = np.arange(len(ones)) % 3 + 1
        weighted = solve(agreement, sample_weight.astype(float), value)
        repeated = solve(np.repeat(agreement, sample_weight, axis=1), np.ones(sample_weight.sum()), value)
        np.testing.assert_allclose(weighted.weights, repeated.weights, atol=1e-4)

    def test_a_harmful_hypothesis_gets_a_weight_of_exactly_zero(self, solve, value):
        agreement, sample_weight = case("real")
        assert solve(np.vstack([agreement, -np.abs(agreement[0])]), sample_weight, value).weights[-1] == 0

    def test_a_poor_rough_solution_costs_only_time(self, solve, value, monkeypatch):
        expected = solve(*case("large"), value).objective
        monkeypatch.setitem(reweighting.ROUGH_STEPS, "maxfun", 1)
        assert solve(*case("large"), value).objective == pytest.approx(expected, rel=1e-6)


def test_every_small_c_gives_the_same_weights():
    tiny, small = qp_path(*case("real"), [1e-300, 0.05])
    np.testing.assert_allclose(tiny.weights, small.weights, atol=1e-6)
