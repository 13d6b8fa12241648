"""Gaussian-kernel SVMs as base learners, with the variable width of Wang, Wu, Zheng and Wang (2006)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.learners.gaussian.explainer import GaussianExplainer
from softmargin.learners.gaussian.machines import Machines
from softmargin.learners.gaussian.space import Space
from softmargin.learners.kind import BoostedKind
from softmargin.learners.parameter import OUTPUT, SHARE, Parameter, number
from softmargin.learners.sample import Sample

# Training time grows with the square of the rows, and many small machines vote as well as a few large ones.
LARGEST_DRAW = 500
MOST_ROWS = 2000  # where all rows are asked for
MOST_ITERATIONS = 100_000
LARGEST_GAMMA = 1e30

# A machine that stops at its iteration limit is still a hypothesis, and boosting measures its real error.
warnings.filterwarnings("ignore", "Solver terminated early")


@dataclass(frozen=True)
class Machine:
    rows: Ints  # its support vectors, as rows of the sample
    coefficients: Floats
    gamma: float
    intercept: float


class SvmLearner:
    def __init__(
        self,
        sample: Sample,
        *,
        svm_c: float,
        sigma: float | str,
        sample_fraction: float | None,
        scale: bool,
        output: str,
    ) -> None:
        self._space = Space.fit(sample, scale=scale)
        self._points = self._space.transform(sample.matrix)
        self._svm_c = svm_c
        self._sigma = sigma
        self._is_sign = output == "sign"
        total = sample.sample_weight.sum()
        size = min(total * sample_fraction, LARGEST_DRAW) if sample_fraction else min(total, MOST_ROWS)
        self._size = max(2, round(size))
        self.is_random = sample_fraction is not None or len(sample.sample_weight) > MOST_ROWS

    def fit(self, signs: Floats32, weights: Floats, random: np.random.Generator) -> tuple[Machine, Floats32]:
        rows, sample_weight = self._choose_rows(weights, random)
        machine = self._train(rows, signs[rows], sample_weight)
        alone = self._assemble([machine], self._points[machine.rows], np.arange(len(machine.rows)))
        return machine, alone.values(self._points, np.ones(1)).ravel()

    def pack(self, hypotheses: Sequence[Machine]) -> Machines:
        rows, places = np.unique(
            np.concatenate([machine.rows for machine in hypotheses]), return_inverse=True
        )
        return self._assemble(hypotheses, self._points[rows], places)

    def _choose_rows(self, weights: Floats, random: np.random.Generator) -> tuple[Ints, Floats]:
        """The rows for one machine, and how many times each counts."""
        if self.is_random:
            rows, counts = np.unique(random.choice(len(weights), self._size, p=weights), return_counts=True)
            return rows, counts.astype(np.float64)
        # Weights that sum to 1 would leave the machine next to no loss to fit.
        sample_weight = weights * self._size
        rows = np.flatnonzero(sample_weight > 1e-9)
        return rows, sample_weight[rows]

    def _train(self, rows: Ints, signs: Floats32, sample_weight: Floats) -> Machine:
        import sklearn.svm  # here, since it takes a second to load and serving has no use for it

        if signs.min() == signs.max():
            return Machine(rows[:0], np.empty(0), gamma=0.0, intercept=float(signs[0]))
        points = self._points[rows].astype(np.float64)
        gamma = 1 / max(2 * self._squared_width(points, sample_weight), 1 / LARGEST_GAMMA)
        # The seed is unused, but without one scikit-learn would draw from NumPy's global generator.
        svm = sklearn.svm.SVC(C=self._svm_c, gamma=gamma, max_iter=MOST_ITERATIONS, random_state=0)
        if self._size == LARGEST_DRAW:  # one draw differs from the next by far more than this tolerance
            svm.set_params(tol=0.3, shrinking=False)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            svm.fit(points, signs > 0, sample_weight=sample_weight)
        return Machine(rows[svm.support_], svm.dual_coef_[0], gamma, float(svm.intercept_[0]))

    def _squared_width(self, points: Floats, sample_weight: Floats) -> float:
        if not isinstance(self._sigma, str):
            return self._sigma * self._sigma
        shares = sample_weight / sample_weight.sum()
        variances = shares @ (points - shares @ points) ** 2
        return float(variances.mean() if self._sigma == "mean_variance" else variances.sum())

    def _assemble(self, machines: Sequence[Machine], vectors: Floats32, indices: Ints) -> Machines:
        return Machines(
            self._space,
            self._is_sign,
            vectors=np.ascontiguousarray(vectors.T),
            starts=np.cumsum([0, *(len(machine.rows) for machine in machines)], dtype=np.int64),
            indices=indices.astype(np.uint32),
            coefficients=np.concatenate([machine.coefficients for machine in machines], dtype=np.float32),
            gammas=np.array([machine.gamma for machine in machines], np.float32),
            intercepts=np.array([machine.intercept for machine in machines], np.float32),
        )


SVM = BoostedKind(
    name="svm",
    hypotheses=Machines,
    explainer=GaussianExplainer,
    make=lambda context, **params: SvmLearner(context.sample, **params),
    parameters={
        "svm_c": Parameter(number(gt=0, le=1e6), 1000.0),
        "sigma": Parameter(
            number(ge=1e-12, le=1e12) | Literal["mean_variance", "total_variance"], "total_variance"
        ),
        "sample_fraction": Parameter(SHARE | None, 0.33),
        "scale": Parameter(bool, True),
        "output": Parameter(OUTPUT, "sign"),
    },
    candidates=lambda sample: [{"svm_c": 1.0, "c": 0.1, "output": "confidence", "rounds": 20}],
    holds_training_rows=True,
    rows_to_race=1500,
)
