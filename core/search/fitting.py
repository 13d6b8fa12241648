"""One recipe on one sample gives one member."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Floats32, Ints
from core.boosting.boosters import ExponentialBooster
from core.boosting.loop import Run, boost
from core.boosting.lp import lp_path
from core.boosting.qp import qp_path
from core.learners.base import Learner, Sample
from core.learners.gaussian.rbf import RbfLearner
from core.learners.gaussian.svm import SvmLearner
from core.learners.least_squares.learner import LeastSquaresLearner
from core.learners.trees.learner import BinnedSample, TreeLearner
from core.model.member import Member, arrays_under, vote_columns
from core.model.summary import Ending, Recipe
from core.search.parameters import LEAST_SQUARES, OF_LEARNER, REWEIGHTED_BY
from core.threads import Threads, row_blocks

_PATHS = {"lp_reg": lp_path, "qp_reg": qp_path}
_ENDINGS = get_args(Ending)


@dataclass(frozen=True)
class Fitted:
    member: Member
    influence: Floats
    errors: Floats  # the weighted error in each round, averaged over the classes still boosting
    ending: Ending

    def arrays(self) -> dict[str, NDArray[Any]]:
        own = {
            "influence": self.influence,
            "errors": self.errors,
            "ending": np.array([_ENDINGS.index(self.ending)]),
        }
        return own | {f"member.{name}": array for name, array in self.member.arrays().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints, classes: int) -> Self:
        member = Member.from_arrays(arrays_under("member", arrays), levels, classes)
        return cls(member, arrays["influence"], arrays["errors"], _ENDINGS[arrays["ending"][0]])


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

    def fit(self, recipes: Sequence[Recipe]) -> list[Fitted]:
        """The recipes share their work: one boosting run to re-weight, or one pilot fit."""
        if recipes[0].algorithm == LEAST_SQUARES:
            return self._fit_least_squares(recipes)
        learner = self._learner(recipes[0])
        columns = self.threads.map(
            lambda column: self._boost(recipes, learner, column), range(vote_columns(self.sample.classes))
        )
        return [_assemble(learner, columns, variant) for variant in range(len(recipes))]

    def _fit_least_squares(self, recipes: Sequence[Recipe]) -> list[Fitted]:
        columns = np.arange(vote_columns(self.sample.classes), dtype=np.int32)
        signs = np.column_stack([self._signs(column) for column in range(len(columns))])
        learner = LeastSquaresLearner(self.sample, signs, np.random.default_rng(self.seed))
        fits = []
        for recipe in recipes:
            params: dict[str, Any] = recipe.params
            member = Member(learner.fit(**params), np.ones(len(columns)), columns, np.ones_like(columns))
            fits.append(Fitted(member, self.sample.copies / self.sample.copies.sum(), np.zeros(1), "rounds"))
            self.tick()
        return fits

    def _signs(self, column: int) -> Floats32:
        own = self.sample.labels == (1 if self.sample.classes == 2 else column)
        return np.where(own, np.float32(1), np.float32(-1))

    def _learner(self, recipe: Recipe) -> Learner[Any]:
        params: dict[str, Any] = {name: recipe.params[name] for name in OF_LEARNER[recipe.learner]}
        if recipe.learner == "tree":
            return TreeLearner(self.binned(), self.threads, **params)
        return (
            RbfLearner(self.sample, **params)
            if recipe.learner == "rbf"
            else SvmLearner(self.sample, **params)
        )

    def _boost(self, recipes: Sequence[Recipe], learner: Learner[Any], column: int) -> _Column:
        sample, algorithm = self.sample, recipes[0].algorithm
        params: dict[str, Any] = recipes[0].params
        columns = vote_columns(sample.classes)
        deadline = time.monotonic() + (math.inf if self.seconds is None else self.seconds / columns)

        def has_time() -> bool:
            self.tick()
            return time.monotonic() < deadline

        signs = self._signs(column)
        names = () if algorithm in REWEIGHTED_BY else ("phi", "c", "p", "learning_rate")
        booster = ExponentialBooster(
            signs, sample.copies, self.threads, **{n: params[n] for n in names if n in params}
        )
        run = boost(
            booster, learner, signs, params["rounds"], np.random.default_rng([*self.seed, column]), has_time
        )
        if algorithm not in REWEIGHTED_BY:
            return _Column(run, [np.array(run.weights)], [booster.influence()])

        hypotheses = learner.pack(run.hypotheses)
        agreement = np.empty((len(hypotheses), len(signs)), np.float32)
        for rows in row_blocks(len(signs), 4096):
            agreement[:, rows] = hypotheses.outputs(sample.matrix[rows]) * signs[rows]
        values: list[Any] = [recipe.params[REWEIGHTED_BY[algorithm]] for recipe in recipes]
        path = _PATHS[algorithm](agreement, sample.copies, values)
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
