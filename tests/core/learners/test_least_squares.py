import numpy as np
import pytest
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge

from softmargin.encoded import Encoded
from softmargin.learners.kind import FitContext
from softmargin.learners.least_squares.learner import LeastSquaresLearner
from tests.support.fitting import sample_of


def fit(x, labels, metric, sharpness=2.0, ridge=0.5):
    learner = LeastSquaresLearner(FitContext(sample_of(x, labels)))
    return learner.fit(metric=metric, sharpness=sharpness, ridge=ridge)


@pytest.mark.parametrize(
    ("metric", "rows", "tolerance"),
    [
        ("plain", 300, 1e-4),
        ("diagonal", 300, 1e-4),
        ("whitened", 300, 1e-4),
        ("full", 300, 1e-4),
        ("plain", 2100, 0.005),  # only some rows are centres, so it is an approximation
    ],
)
def test_the_fit_is_kernel_ridge_regression_through_its_metric(metric, rows, tolerance):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 3)).astype(np.float32)
    signs = np.sign(x[:, 0] * x[:, 1] + random.normal(0, 0.3, rows))
    fitted = fit(x, signs > 0, metric)
    kernel = Matern(length_scale=np.sqrt(3), nu=1.5)(fitted.metric.apply(fitted.space.transform(x)))
    rival = KernelRidge(alpha=0.5, kernel="precomputed").fit(kernel, signs - signs.mean())
    expected = ((rival.predict(kernel) + signs.mean()) / 1.5).clip(-1, 1)
    assert np.sqrt(np.mean((fitted.outputs(Encoded(x))[0] - expected) ** 2)) < tolerance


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
