import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge

from softmargin.encoded import Encoded
from softmargin.learners.kind import FitContext
from softmargin.learners.least_squares.learner import LeastSquaresLearner
from softmargin.learners.least_squares.regression import Regression
from tests.support.fitting import sample_of


def fit(x, labels, metric, sharpness=2.0, ridge=0.5):
    learner = LeastSquaresLearner(FitContext(sample_of(x, labels)))
    return learner.fit(metric=metric, sharpness=sharpness, ridge=ridge)


@pytest.mark.parametrize("metric", ["plain", "diagonal", "whitened", "full"])
def test_the_fit_is_close_to_kernel_ridge_regression_on_all_rows(metric):
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 3)).astype(np.float32)
    signs = np.sign(x[:, 0] + random.normal(0, 4, len(x)))  # so weak that nothing is clipped
    fitted = fit(x, signs > 0, metric, ridge=2.0)
    kernel = Matern(length_scale=np.sqrt(3), nu=1.5)(fitted.metric.apply(fitted.space.transform(x)))
    rival = KernelRidge(alpha=2.0, kernel="precomputed").fit(kernel, signs - signs.mean())
    expected = (rival.predict(kernel) + signs.mean()) / 1.5
    assert np.sqrt(np.mean((fitted.outputs(Encoded(x))[0] - expected) ** 2)) < 0.1 * expected.std()


def test_the_refits_approach_the_least_modified_huber_loss():
    points = np.random.default_rng(0).normal(size=(200, 2)).astype(np.float32)
    signs, centres = np.sign(points[:, :1]), points[:20] + np.float32(0.1)
    matern = Matern(length_scale=np.sqrt(3), nu=1.5)
    kernel, penalty = matern(points, centres), matern(centres)

    def loss(heights):
        margins = signs[:, 0] * (kernel @ heights)
        return (
            np.where(margins < -1, -4 * margins, (1 - margins).clip(0) ** 2).sum()
            + heights @ penalty @ heights
        )

    regression = Regression(points, centres, signs, np.zeros(1, np.float32), np.ones(200))
    least = minimize(loss, np.zeros(20)).fun
    plain, clipped = (
        loss(solve(1.0)[:, 0]) - least for solve in (regression.solve, regression.solve_clipped)
    )
    assert 0 <= clipped < 0.2 * plain


def useless_columns(random):
    x = random.normal(size=(1600, 30))
    return x, x[:, 0] + x[:, 1] ** 3 > 0


def a_small_difference_of_related_columns(random):
    x = random.normal(size=(1600, 1)) * 10 + random.normal(size=(1600, 8)) * 0.5
    return x, x[:, 0] > x[:, 1]


@pytest.mark.parametrize(
    ("table", "metric"), [(useless_columns, "diagonal"), (a_small_difference_of_related_columns, "whitened")]
)
def test_a_learnt_metric_beats_the_plain_one_where_it_should(table, metric):
    x, labels = table(np.random.default_rng(0))
    plain, learnt = (
        np.mean(
            (fit(x[:400], labels[:400], name).outputs(Encoded(x[400:].astype(np.float32)))[0] > 0)
            != labels[400:]
        )
        for name in ("plain", metric)
    )
    assert learnt < 0.7 * plain
