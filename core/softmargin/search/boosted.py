"""Boosts each vote column of a sample, and puts the runs together as members."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from softmargin.arrays import Floats
from softmargin.boosting.boosters import Booster, ExponentialBooster
from softmargin.boosting.logistic import LogisticBooster
from softmargin.boosting.loop import Run, boost
from softmargin.boosting.lp import lp_path
from softmargin.boosting.qp import qp_path
from softmargin.learners.base import Learner
from softmargin.learners.kind import FitContext
from softmargin.learners.linear.predictor import LinearModel
from softmargin.learners.linear.text_scores import OverText, score_texts
from softmargin.learners.registry import BOOSTED
from softmargin.model.member import Member
from softmargin.model.summary import Candidate
from softmargin.search.parameters import OF_ALGORITHM, REWEIGHTED_BY
from softmargin.search.results import Fitted
from softmargin.threads import row_blocks

_PATHS = {"lp_reg": lp_path, "qp_reg": qp_path}


class _Column(NamedTuple):
    """One class against the rest: its run, and for each candidate the weights of hypotheses and of rows."""

    run: Run[Any]
    weights: list[Floats]
    influence: list[Floats]


def boost_in_stages(
    context: FitContext, candidates: Sequence[Candidate], stages: Sequence[int] = ()
) -> Iterator[list[Fitted]]:
    """The fits of candidates that share one run: after each of so many rounds, and then after all."""
    deadline = time.monotonic() + (math.inf if context.seconds is None else context.seconds)
    kind, params = BOOSTED[candidates[0].learner], dict[str, Any](candidates[0].params)
    scorers = None
    if context.sample.rows.sparse and params.get("text", True):
        scorers, sample = context.shared("text scores", partial(score_texts, context))
        context = replace(context, sample=sample)
    learner = kind.make(context, **{name: params[name] for name in kind.parameters})
    columns = context.sample.columns
    runs: dict[int, _ColumnRun] = {}

    def advance(rounds: int, column: int) -> _Column:
        # A column's time is set as it starts, so it inherits what those before it did not need.
        share = min(context.threads.count / (len(columns) - column), 1)
        run = runs.pop(column, None) or _ColumnRun(context, candidates, learner, column)
        if rounds < params["rounds"]:
            runs[column] = run
        return run.advance(rounds, share * (deadline - time.monotonic()))

    for rounds in [*(stage for stage in stages if stage < params["rounds"]), params["rounds"]]:
        boosted = context.threads.map(partial(advance, rounds), columns)
        fits = [_assemble(learner, boosted, variant) for variant in range(len(candidates))]
        yield fits if scorers is None else [_over_text(fitted, scorers) for fitted in fits]


class _ColumnRun:
    def __init__(
        self, context: FitContext, candidates: Sequence[Candidate], learner: Learner[Any], column: int
    ) -> None:
        self._context, self._candidates, self._learner = context, candidates, learner
        self._signs, self._sample_weight = context.sample.signs_and_weights(column)
        self._random = np.random.default_rng([*context.seed, column])
        self._algorithm = algorithm = candidates[0].algorithm
        names = OF_ALGORITHM[algorithm].keys() - {"rounds", "text", REWEIGHTED_BY.get(algorithm, "")}
        settings: dict[str, Any] = {name: candidates[0].params[name] for name in names}
        make = LogisticBooster if algorithm == "logistic" else ExponentialBooster
        self._booster: Booster = make(self._signs, self._sample_weight, context.threads, **settings)
        self._run: Run[Any] = Run()

    def advance(self, rounds: int, seconds: float) -> _Column:
        # Each program takes several times as long as the boosting that it re-weights.
        programs = len(self._candidates) if self._algorithm in REWEIGHTED_BY else 0
        deadline = time.monotonic() + seconds / (1 + 3 * programs)

        def has_time() -> bool:
            self._context.tick()
            return time.monotonic() < deadline

        run = boost(self._booster, self._learner, self._signs, rounds, self._random, has_time, self._run)
        if self._algorithm in REWEIGHTED_BY:
            return self._reweigh()
        return _Column(run, [np.array(run.weights)], [self._booster.influence()])

    def _reweigh(self) -> _Column:
        hypotheses, signs = self._learner.pack(self._run.hypotheses), self._signs
        agreement = np.empty((len(hypotheses), len(signs)), np.float32)
        for rows in row_blocks(len(signs), 4096):
            agreement[:, rows] = hypotheses.outputs(self._context.sample.rows[rows]) * signs[rows]
        name = REWEIGHTED_BY[self._algorithm]
        values: list[Any] = [candidate.params[name] for candidate in self._candidates]
        path = _PATHS[self._algorithm](agreement, self._sample_weight, values, self._context.tick)
        return _Column(self._run, [solved.weights for solved in path], [solved.influence for solved in path])


def _over_text(fitted: Fitted, scorers: Sequence[LinearModel]) -> Fitted:
    return replace(
        fitted, member=replace(fitted.member, hypotheses=OverText(scorers, fitted.member.hypotheses))
    )


def _assemble(learner: Learner[Any], columns: Sequence[_Column], variant: int) -> Fitted:
    runs = [column.run for column in columns]
    hypotheses = [hypothesis for run in runs for hypothesis in run.hypotheses]
    weights = np.concatenate([column.weights[variant] for column in columns])
    owners = np.repeat(np.arange(len(runs), dtype=np.int32), [len(run.errors) for run in runs])
    rounds = np.concatenate([np.arange(len(run.errors), dtype=np.int32) for run in runs])
    kept = np.flatnonzero(weights > 0)
    endings = {run.ending for run in runs}
    return Fitted(
        Member(learner.pack([hypotheses[t] for t in kept]), weights[kept], owners[kept], rounds[kept] + 1),
        influence=np.mean([column.influence[variant] for column in columns], axis=0),
        errors=np.bincount(rounds, np.concatenate([run.errors for run in runs])) / np.bincount(rounds),
        ending="time_limit" if "time_limit" in endings else max(runs, key=lambda run: len(run.errors)).ending,
    )
