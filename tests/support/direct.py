"""Two-class boosting on plain arrays, for experiments that fit too many ensembles to go through a service."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints, Matrix
from softmargin.boosting.boosters import ExponentialBooster
from softmargin.boosting.loop import boost
from softmargin.encoded import Encoded
from softmargin.learners.base import Hypotheses, Learner
from softmargin.learners.sample import Sample


@dataclass(frozen=True)
class Rows:
    matrix: Matrix
    signs: Floats32

    @classmethod
    def of(cls, features: Floats, is_positive: Any) -> "Rows":
        return cls(
            np.ascontiguousarray(features, np.float32), np.where(is_positive, 1, -1).astype(np.float32)
        )

    def __len__(self) -> int:
        return len(self.signs)

    def __getitem__(self, rows: Ints) -> "Rows":
        return Rows(self.matrix[rows], self.signs[rows])

    @property
    def sample(self) -> Sample:
        numbers = np.zeros(self.matrix.shape[1], np.int32)
        return Sample(
            Encoded(self.matrix), numbers, (self.signs > 0).astype(np.int32), np.ones(len(self)), classes=2
        )

    def error(self, votes: Floats) -> float:
        """In percent."""
        return float(100 * np.mean((votes > 0) != (self.signs > 0)))


@dataclass(frozen=True)
class Ensemble:
    hypotheses: Hypotheses
    weights: Floats

    def votes(self, matrix: Matrix) -> Floats:
        votes = np.zeros((len(matrix), 1))
        self.hypotheses.add_votes(Encoded(matrix), self.weights, np.zeros(len(self.weights), np.int32), votes)
        return votes[:, 0]

    def agreement(self, rows: Rows) -> Floats32:
        return self.hypotheses.outputs(Encoded(rows.matrix)) * rows.signs


def fit_ensemble(learner: Learner[Any], rows: Rows, rounds: int, seed: Any, c: float = 0.0) -> Ensemble:
    """AdaBoost_Reg, which with c = 0 is AdaBoost."""
    booster = ExponentialBooster(rows.signs, np.ones(len(rows)), c=c)
    run = boost(booster, learner, rows.signs, rounds, np.random.default_rng(seed))
    return Ensemble(learner.pack(run.hypotheses), np.array(run.weights) / sum(run.weights))
