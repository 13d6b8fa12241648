"""Compiles every kernel, or loads it from numba's cache, before a request or a job needs it."""

import numpy as np

from softmargin.drift.answers import AnswerReference
from softmargin.drift.reference import Reference
from softmargin.encoded import Encoded
from softmargin.features.encoder import Encoder
from softmargin.features.ngrams import locate
from softmargin.features.number import Number
from softmargin.features.vocabulary import Vocabulary
from softmargin.learners.registry import LEARNERS
from softmargin.learners.sample import Sample
from softmargin.model.explainer import ModelExplainer, with_backgrounds
from softmargin.model.link import Link
from softmargin.model.member import Member
from softmargin.model.scorer import Scorer, margins_of


def warm_scoring() -> None:
    encoder = Encoder([Number(name="x")])
    row, _ = encoder.encode_rows([[0]])
    locate("a", 2)
    Vocabulary.fit(["a"] * 3).encode(["a"])
    one = np.ones(1, np.int32)
    members = [Member(kind.hypotheses.example(), np.ones(1), one - 1, one) for kind in LEARNERS.values()]
    members = with_backgrounds(members, Sample(row, encoder.levels, one, np.ones(1), classes=2))
    scorer = Scorer(members, np.ones(len(members)), Link(1.0, np.zeros(2), np.zeros(2)), classes=2)
    for rows in (1, 1000):
        votes = scorer.votes(Encoded(np.zeros((rows, 1), np.float32)))
        margins_of(votes, scorer.decide(votes).labels)
    ModelExplainer(scorer, encoder).explain(row, one)
    Reference.fit(encoder, row, AnswerReference.unvalidated(2), time=None, group=None)


def warm_training() -> None:
    """Every kernel, those for scoring too."""
    # A process that only serves should not pay for these imports.
    from softmargin.learners.kind import FitContext
    from softmargin.limits import Limits
    from softmargin.search.fitting import fit
    from softmargin.search.parameters import expand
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
    rows = [[f"word {row} of {row % 2}", row % 3, row % 2] for row in range(20)]
    request = TrainRequest(target="y", folds=2, params={"rounds": 2})
    Trainer(read_rows(rows, ["text", "x", "y"], Limits()), request, Limits()).train()
    # Only large tables are boosted on the logistic loss.
    codes = np.arange(40, dtype=np.int32) % 20
    encoded = Encoded(codes[:, None].astype(np.float32))
    sample = Sample(encoded, np.array([20], np.int32), codes % 2, np.ones(40), classes=2)
    fit(FitContext(sample), expand("logistic", "tree", {"rounds": 2, "target_statistics": 1}, sample)[0])
    warm_scoring()
