"""One recipe on one sample gives one member."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.boosting.boosters import ExponentialBooster
from softmargin.boosting.loop import Run, boost
from softmargin.boosting.lp import lp_path
from softmargin.boosting.qp import qp_path
from softmargin.learners.base import Learner, Sample
from softmargin.learners.gaussian.rbf import RbfLearner
from softmargin.learners.gaussian.svm import SvmLearner
from softmargin.learners.least_squares.learner import HEADROOM, LeastSquaresLearner
from softmargin.learners.trees.learner import BinnedSample, TreeLearner
from softmargin.model.member import Member, vote_columns
from softmargin.model.summary import Recipe
from softmargin.search.fitted import Fitted
from softmargin.search.parameters import LEAST_SQUARES, OF_ALGORITHM, OF_LEARNER, REWEIGHTED_BY
from softmargin.threads import Threads, row_blocks

_PATHS = {"lp_reg": lp_path, "qp_reg": qp_path}


class _Column(NamedTuple):
    """One class against the rest: its run, and for each recipe the weights of hypotheses and of rows."""

    run: Run[Any]
    weights: list[Floats]
    influence: list[Floats]


@dataclass(frozen=True)
class Fitter:
    sample: Sample
    binned: Callable[[], BinnedSample]
    seed: Sequence[int]
    threads: Threads
    tick: Callable[[], None]  # called every round; may raise to cancel
    seconds: float | None = None

    def fit(self, recipe: Recipe) -> Fitted:
        if recipe.algorithm != LEAST_SQUARES:
            return self._boost_all([recipe])[0]
        (member,), sample = self._least_squares([recipe]), self.sample
        agreement = member.votes(sample.matrix, sample.classes) * self._all_signs()
        # As in any SVM, a row's dual weight is its influence. Here that is in proportion to its residual.
        dual = sample.sample_weight * np.abs(1 - HEADROOM * agreement).sum(axis=1) + 1e-300
        error = np.average((agreement <= 0).mean(axis=1), weights=sample.sample_weight)
        return Fitted(member, dual / dual.sum(), np.array([error]), "rounds")

    def try_out(self, recipes: Sequence[Recipe]) -> tuple[list[Member], int]:
        """Members for recipes that share one run or pilot, and the round at which time ran out, or 0."""
        if recipes[0].algorithm == LEAST_SQUARES:
            return self._least_squares(recipes), 0
        fits = self._boost_all(recipes)
        return [fit.member for fit in fits], len(fits[0].errors) if fits[0].ending == "time_limit" else 0

    def _least_squares(self, recipes: Sequence[Recipe]) -> list[Member]:
        learner = LeastSquaresLearner(self.sample, self._all_signs(), np.random.default_rng(self.seed))
        columns = np.array(self._columns, np.int32)
        members = []
        for recipe in recipes:
            params: dict[str, Any] = recipe.params
            members.append(
                Member(learner.fit(**params), np.ones(len(columns)), columns, np.ones_like(columns))
            )
            self.tick()
        return members

    def _boost_all(self, recipes: Sequence[Recipe]) -> list[Fitted]:
        learner = self._learner(recipes[0])
        columns = self.threads.map(lambda column: self._boost(recipes, learner, column), self._columns)
        return [_assemble(learner, columns, variant) for variant in range(len(recipes))]

    @property
    def _columns(self) -> range:
        return range(vote_columns(self.sample.classes))

    def _all_signs(self) -> Floats32:
        return np.column_stack([self._signs(column) for column in self._columns])

    def _signs(self, column: int) -> Floats32:
        own = self.sample.labels == (1 if self.sample.classes == 2 else column)
        return np.where(own, np.float32(1), np.float32(-1))

    def _learner(self, recipe: Recipe) -> Learner[Any]:
        params: dict[str, Any] = {name: recipe.params[name] for name in OF_LEARNER[recipe.learner]}
        if recipe.learner == "tree":
            return TreeLearner(self.binned(), self.threads, **params)
        if recipe.learner == "rbf":
            return RbfLearner(self.sample, **params)
        return SvmLearner(self.sample, **params)

    def _boost(self, recipes: Sequence[Recipe], learner: Learner[Any], column: int) -> _Column:
        sample, algorithm = self.sample, recipes[0].algorithm
        params: dict[str, Any] = recipes[0].params
        seconds = math.inf if self.seconds is None else self.seconds / len(self._columns)
        deadline = time.monotonic() + seconds

        def has_time() -> bool:
            self.tick()
            return time.monotonic() < deadline

        signs, random = self._signs(column), np.random.default_rng([*self.seed, column])
        of_booster = OF_ALGORITHM[algorithm].keys() - {"rounds", REWEIGHTED_BY.get(algorithm, "")}
        settings = {name: params[name] for name in of_booster}
        booster = ExponentialBooster(signs, sample.sample_weight, self.threads, **settings)
        run = boost(booster, learner, signs, params["rounds"], random, has_time)
        if algorithm not in REWEIGHTED_BY:
            return _Column(run, [np.array(run.weights)], [booster.influence()])

        hypotheses = learner.pack(run.hypotheses)
        agreement = np.empty((len(hypotheses), len(signs)), np.float32)
        for rows in row_blocks(len(signs), 4096):
            agreement[:, rows] = hypotheses.outputs(sample.matrix[rows]) * signs[rows]
        values: list[Any] = [recipe.params[REWEIGHTED_BY[algorithm]] for recipe in recipes]
        path = _PATHS[algorithm](agreement, sample.sample_weight, values)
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
