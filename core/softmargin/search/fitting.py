"""One candidate on one sample gives one member."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from softmargin.arrays import Floats
from softmargin.boosting.boosters import ExponentialBooster
from softmargin.boosting.loop import Run, boost
from softmargin.boosting.lp import lp_path
from softmargin.boosting.qp import qp_path
from softmargin.learners.base import DirectLearner, Learner
from softmargin.learners.kind import FitContext
from softmargin.learners.linear.text_scores import OverText, score_texts
from softmargin.learners.registry import BOOSTED, DIRECT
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


def fit(context: FitContext, candidate: Candidate) -> Fitted:
    if candidate.learner in BOOSTED:
        return _boost_all(context, [candidate])[0]
    sample, learner = context.sample, DIRECT[candidate.learner].make(context)
    member = _fit_directly(context, learner, candidate)
    agreement = member.votes(sample.rows, sample.classes) * sample.targets()
    influence = sample.sample_weight * learner.residuals(agreement) + 1e-300
    error = np.average((agreement <= 0).mean(axis=1), weights=sample.sample_weight)
    return Fitted(member, influence / influence.sum(), np.array([error]), "rounds")


def fit_together(context: FitContext, candidates: Sequence[Candidate]) -> tuple[list[Member], int]:
    """Members for candidates that `share_work`, and the round at which time ran out, or 0."""
    if candidates[0].learner in DIRECT:
        learner = DIRECT[candidates[0].learner].make(context)
        return [_fit_directly(context, learner, candidate) for candidate in candidates], 0
    fits = _boost_all(context, candidates)
    return [fit.member for fit in fits], len(fits[0].errors) if fits[0].ending == "time_limit" else 0


def share_work(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """Groups those that one direct learner fits, or that re-weight one boosting run."""
    groups: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        params = {} if candidate.learner in DIRECT else candidate.params
        run = tuple(item for item in params.items() if item[0] != REWEIGHTED_BY.get(candidate.algorithm))
        groups.setdefault((candidate.algorithm, candidate.learner, run), []).append(candidate)
    return list(groups.values())


def _fit_directly(context: FitContext, learner: DirectLearner, candidate: Candidate) -> Member:
    columns = np.array(context.sample.columns, np.int32)
    hypotheses = learner.fit(**candidate.params)
    context.tick()
    return Member(hypotheses, np.ones(len(columns)), columns, np.ones_like(columns))


def _boost_all(context: FitContext, candidates: Sequence[Candidate]) -> list[Fitted]:
    if context.sample.rows.sparse:
        return _boost_over_text(context, candidates)
    kind = BOOSTED[candidates[0].learner]
    learner = kind.make(context, **{name: candidates[0].params[name] for name in kind.parameters})
    columns = context.threads.map(
        lambda column: _boost(context, candidates, learner, column), context.sample.columns
    )
    return [_assemble(learner, columns, variant) for variant in range(len(candidates))]


def _boost_over_text(context: FitContext, candidates: Sequence[Candidate]) -> list[Fitted]:
    began = time.monotonic()
    scorers, sample = context.shared("text scores", lambda: score_texts(context))
    seconds = None if context.seconds is None else context.seconds - (time.monotonic() - began)
    return [
        replace(fitted, member=replace(fitted.member, hypotheses=OverText(scorers, fitted.member.hypotheses)))
        for fitted in _boost_all(replace(context, sample=sample, seconds=seconds), candidates)
    ]


def _boost(
    context: FitContext, candidates: Sequence[Candidate], learner: Learner[Any], column: int
) -> _Column:
    sample, algorithm = context.sample, candidates[0].algorithm
    params: dict[str, Any] = candidates[0].params
    seconds = math.inf if context.seconds is None else context.seconds / len(sample.columns)
    deadline = time.monotonic() + seconds

    def has_time() -> bool:
        context.tick()
        return time.monotonic() < deadline

    signs, sample_weight = sample.signs_and_weights(column)
    of_booster = OF_ALGORITHM[algorithm].keys() - {"rounds", REWEIGHTED_BY.get(algorithm, "")}
    settings = {name: params[name] for name in of_booster}
    booster = ExponentialBooster(signs, sample_weight, context.threads, **settings)
    random = np.random.default_rng([*context.seed, column])
    run = boost(booster, learner, signs, params["rounds"], random, has_time)
    if algorithm not in REWEIGHTED_BY:
        return _Column(run, [np.array(run.weights)], [booster.influence()])

    hypotheses = learner.pack(run.hypotheses)
    agreement = np.empty((len(hypotheses), len(signs)), np.float32)
    for rows in row_blocks(len(signs), 4096):
        agreement[:, rows] = hypotheses.outputs(sample.rows[rows]) * signs[rows]
    values: list[Any] = [candidate.params[REWEIGHTED_BY[algorithm]] for candidate in candidates]
    path = _PATHS[algorithm](agreement, sample_weight, values)
    return _Column(run, [solved.weights for solved in path], [solved.influence for solved in path])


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
