"""Compiles every kernel, or loads it from numba's cache, before a request or a job needs it."""

import numpy as np

from softmargin.learners.base import Hypotheses
from softmargin.learners.gaussian.machines import Machines
from softmargin.learners.gaussian.nets import Nets
from softmargin.learners.gaussian.space import Space
from softmargin.learners.least_squares.predictor import KernelExpansion, Metric
from softmargin.learners.trees.binning import Bins
from softmargin.learners.trees.predictor import Trees
from softmargin.model.link import Link
from softmargin.model.member import Member
from softmargin.model.scorer import Scorer, margins_of


def warm_scoring() -> None:
    one = np.ones(1, np.int32)
    members = [Member(hypotheses, np.ones(1), one - 1, one) for hypotheses in _one_of_each_kind()]
    scorer = Scorer(members, np.ones(len(members)), Link(1.0, np.zeros(2), np.zeros(2)), classes=2)
    for rows in (1, 1000):
        votes = scorer.votes(np.zeros((rows, 1), np.float32))
        margins_of(votes, scorer.decide(votes).labels)


def warm_training() -> None:
    """Every kernel, those for scoring too."""
    # A process that only serves should not pay for these imports.
    from softmargin.limits import Limits
    from softmargin.tables.reading import read_rows
    from softmargin.training.request import TrainRequest
    from softmargin.training.trainer import Trainer

    table = read_rows([[row % 7 / 2, row % 2] for row in range(20)], ["x", "y"], Limits())
    for algorithm, learner, params in (
        ("adaboost_reg", "tree", {"c": 0.1, "p": [2, 1]}),
        ("adaboost", "rbf", {"centers": 2}),
        ("auto", "svm", {}),
    ):
        fields = {"algorithm": algorithm, "learner": learner, "params": {"rounds": 2, **params}}
        Trainer(table, TrainRequest.model_validate({"target": "y", "folds": 2, **fields}), Limits()).train()
    warm_scoring()


def _one_of_each_kind() -> list[Hypotheses]:
    def singles(*shape: int) -> np.ndarray:
        return np.zeros(shape, np.float32)

    zero = np.zeros(1, np.int32)
    space = Space(zero, zero, np.zeros(1), np.zeros(1))
    bins = Bins(singles(1, 64), np.zeros(0, np.uint8), zero)
    lens = Metric(singles(1), singles(1), singles(1), singles(0, 1))
    starts, indices = np.zeros(2, np.int64), np.zeros(0, np.uint32)
    return [
        KernelExpansion(space, False, lens, singles(1, 1), singles(1, 1), singles(1)),
        Trees(bins, np.zeros((0, 4), np.int32), starts.astype(np.int32), singles(1)),
        Nets(space, False, singles(1, 1, 1), singles(1, 1), singles(1, 1)),
        Machines(space, False, singles(1, 1), starts, indices, singles(0), singles(1), singles(1)),
    ]
