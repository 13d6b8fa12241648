"""Tries recipes on every fold, and keeps their out-of-fold votes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.model.summary import Recipe
from softmargin.reports.metrics import log_losses
from softmargin.search.parameters import LEAST_SQUARES, REWEIGHTED_BY
from softmargin.search.stacking import Stack
from softmargin.search.tasks import Outcome, Task, Workshop

RunWave = Callable[[list[Task]], list[Outcome]]


@dataclass(frozen=True)
class Trial:
    recipe: Recipe
    votes: Floats32  # out of fold, (rows, vote columns)
    was_cut_short: bool
    cost: float  # rough microseconds to score a row
    error: float
    fold_losses: Floats  # the part of `log_loss` that each fold gave

    @property
    def log_loss(self) -> float:
        return float(self.fold_losses.sum())


class Search:
    def __init__(self, workshop: Workshop, folds: int) -> None:
        self.sample, self.folds, self._folds_asked = workshop.sample, workshop.folds(folds), folds
        self.held_out = [np.flatnonzero(self.folds == fold) for fold in range(self.folds.max() + 1)]
        self.trials: list[Trial] = []

    def try_out(self, recipes: Sequence[Recipe], run_wave: RunWave) -> Self:
        groups, count = _sharing_a_run(recipes), len(self.held_out)
        outcomes = run_wave(
            [Task(recipes=group, fold=(fold, self._folds_asked)) for group in groups for fold in range(count)]
        )
        self.trials += [
            self._judge(recipe, variant, outcomes[number * count : (number + 1) * count])
            for number, group in enumerate(groups)
            for variant, recipe in enumerate(group)
        ]
        return self

    def climb(self, ladder: Sequence[Recipe], first_wave: RunWave, later_waves: RunWave) -> Self:
        """Tries the middle two of ordered recipes, and goes on outwards for as long as that pays."""
        middle = len(ladder) // 2
        lower, upper = self.try_out(ladder[middle : middle + 2], first_wave).trials
        best = min(lower, upper, key=lambda trial: trial.log_loss)
        for recipe in ladder[middle - 1 :: -1] if best is lower else ladder[middle + 2 :]:
            if best.was_cut_short or self.try_out([recipe], later_waves).trials[-1].log_loss >= best.log_loss:
                break
            best = self.trials[-1]
        return self

    def stack(self, candidates: Sequence[Floats32], without: int | None = None) -> Stack:
        """These votes on all folds, or all but one."""
        return Stack.of(candidates, self.sample, np.flatnonzero(self.folds != without))

    def _judge(self, recipe: Recipe, variant: int, outcomes: list[Outcome]) -> Trial:
        labels, weights = self.sample.labels, self.sample.sample_weight / self.sample.sample_weight.sum()
        votes = np.empty((len(labels), outcomes[0]["votes"].shape[2]), np.float32)
        for rows, outcome in zip(self.held_out, outcomes, strict=True):
            votes[rows] = outcome["votes"][variant]
        if cuts := [int(outcome["cut_at"][0]) for outcome in outcomes if outcome["cut_at"][0]]:
            # The final fit must stop where these did, or the link would not suit its votes.
            recipe = recipe.with_params(rounds=sum(cuts) // len(cuts))
        predicted, probabilities = self.stack([votes]).fit().link.apply(votes.astype(np.float64))
        fold_losses = np.bincount(self.folds, weights * log_losses(probabilities, labels)).astype(np.float64)
        cost = float(np.mean([outcome["costs"][variant] for outcome in outcomes]))
        return Trial(recipe, votes, bool(cuts), cost, float(weights @ (predicted != labels)), fold_losses)


def _sharing_a_run(recipes: Sequence[Recipe]) -> list[list[Recipe]]:
    groups: dict[object, list[Recipe]] = {}
    for recipe in recipes:
        varies = recipe.params if recipe.algorithm == LEAST_SQUARES else [REWEIGHTED_BY.get(recipe.algorithm)]
        run = tuple(item for item in recipe.params.items() if item[0] not in varies)
        groups.setdefault((recipe.algorithm, recipe.learner, run), []).append(recipe)
    return list(groups.values())
