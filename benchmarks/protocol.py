"""The protocol of Rätsch, Onoda and Müller: what is fitted on one fold or split of one of their 13 sets."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from softmargin.boosting.lp import lp_path
from softmargin.boosting.qp import qp_path
from softmargin.encoded import Encoded
from softmargin.learners.gaussian.rbf import RbfLearner
from softmargin.limits import Limits
from softmargin.tables.reading import read_rows
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer
from tests.support.direct import Rows, fit_ensemble

FOLDS = 5
# Candidates for each method. Of two with the same validation error, the first wins.
GRIDS: dict[str, list] = {
    "RBF": list(product((2, 3, 4, 6, 8, 12, 16, 24, 32, 48), (1, 3, 5, 10))),  # centers, steps
    "AdaBoost": [0],
    "Reg": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1],
    "LP": [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
    "QP": [1, 3, 10, 30, 100, 1000, 10_000],
    "SVM": list(product((0.3, 3, 30, 300), (0.03, 0.1, 0.3, 1, 3))),  # C, and γ times the number of features
}


@dataclass(frozen=True)
class Trial:
    """One split of a set or, with `fold`, one fold of that split's training rows."""

    path: Path
    training_rows: int
    rounds: int
    split: int
    fold: int | None = None

    def rows(self) -> tuple[Rows, Rows]:
        """Those to fit on, and those to judge by."""
        every = _read(self.path)
        order = np.random.default_rng(self.split).permutation(len(every))
        training, test = order[: self.training_rows], order[self.training_rows :]
        if self.fold is None:
            return every[training], every[test]
        is_held_out = np.arange(len(training)) % FOLDS == self.fold
        return every[training[~is_held_out]], every[training[is_held_out]]

    @property
    def seed(self) -> list[int]:
        return [self.split, FOLDS if self.fold is None else self.fold, 1]


def single_errors(trial: Trial, grids: dict[str, list]) -> dict[str, list[float]]:
    """Of one net and one SVM, for each of their candidates."""
    training, test = trial.rows()
    nets = (fit_ensemble(_learner(training, *net), training, 1, trial.seed) for net in grids["RBF"])
    machines = (
        make_pipeline(StandardScaler(), SVC(C=c, gamma=gamma / training.matrix.shape[1]))
        for c, gamma in grids["SVM"]
    )
    return {
        "RBF": [test.error(net.votes(test.matrix)) for net in nets],
        "SVM": [
            test.error(svm.fit(training.matrix, training.signs).predict(test.matrix)) for svm in machines
        ],
    }


def boosted_errors(trial: Trial, grids: dict[str, list]) -> dict[str, list[float]]:
    """Of each booster for each of its candidates, over the one net in `grids`."""
    training, test = trial.rows()
    learner = _learner(training, *grids["RBF"][0])
    plain = fit_ensemble(learner, training, trial.rounds, trial.seed)
    agreement, outputs = plain.agreement(training), plain.hypotheses.outputs(Encoded(test.matrix))
    weights = np.ones(len(training))
    return {
        "AdaBoost": [test.error(plain.weights @ outputs)],
        "Reg": [reg_error(trial, grids["RBF"][0], c) for c in grids["Reg"]],
        "LP": [test.error(found.weights @ outputs) for found in lp_path(agreement, weights, grids["LP"])],
        "QP": [test.error(found.weights @ outputs) for found in qp_path(agreement, weights, grids["QP"])],
    }


def reg_error(trial: Trial, net: tuple[int, int], c: float) -> float:
    training, test = trial.rows()
    ensemble = fit_ensemble(_learner(training, *net), training, trial.rounds, trial.seed, c)
    return test.error(ensemble.votes(test.matrix))


def all_errors(trial: Trial, grids: dict[str, list]) -> dict[str, list[float]]:
    return single_errors(trial, grids) | boosted_errors(trial, grids)


def auto_and_reg_errors(trial: Trial, grids: dict[str, list]) -> dict[str, list[float]]:
    """`auto` is given the training rows as a table, and nothing else."""
    training, test = trial.rows()
    names = [f"x{column}" for column in range(training.matrix.shape[1])]
    table = read_rows(np.column_stack([training.matrix, training.signs]).tolist(), [*names, "y"], Limits())
    model = Trainer(table, TrainRequest(target="y", seed=trial.split), Limits()).train().model
    matrix, _ = model.encoder.encode_rows(test.matrix.tolist(), names)
    return {
        "auto": [test.error(np.array(model.classes)[model.predict(matrix).labels])],
        "Reg": [reg_error(trial, grids["RBF"][0], grids["Reg"][0])],
    }


def _learner(rows: Rows, centers: int, steps: int) -> RbfLearner:
    return RbfLearner(rows.sample, centers=centers, steps=steps, ridge=1e-6, scale=True, output="sign")


@cache
def _read(path: Path) -> Rows:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return Rows.of(table[:, :-1], table[:, -1] > 0)
