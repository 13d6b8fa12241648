"""One candidate on one sample gives one member."""

from collections.abc import Sequence

import numpy as np

from softmargin.learners.base import DirectLearner
from softmargin.learners.kind import FitContext
from softmargin.learners.registry import BOOSTED, DIRECT
from softmargin.model.member import Member
from softmargin.model.summary import Candidate
from softmargin.search.boosted import boost_in_stages
from softmargin.search.parameters import REWEIGHTED_BY
from softmargin.search.results import Fitted


def fit(context: FitContext, candidate: Candidate) -> Fitted:
    if candidate.learner in BOOSTED:
        return next(boost_in_stages(context, [candidate]))[0]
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
    fits = next(boost_in_stages(context, candidates))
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
