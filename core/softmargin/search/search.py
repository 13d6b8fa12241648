"""Tries candidates on every fold, and keeps their out-of-fold votes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import xlogy

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.learners.registry import BOOSTED
from softmargin.model.summary import Candidate
from softmargin.noise.likelihood import Budget
from softmargin.noise.model import NoiseModel
from softmargin.reports.metrics import log_losses
from softmargin.search.fitting import share_work
from softmargin.search.folds import Fold
from softmargin.search.results import HeldOutVotes
from softmargin.search.schedule import SEARCHING, Schedule, Stage
from softmargin.search.stacking import Stack
from softmargin.search.tasks import Task


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate, cross-validated."""

    candidate: Candidate
    votes: Floats32  # out of fold, (rows, vote columns)
    was_cut_short: bool
    cost: float  # rough microseconds to score a row
    error: float
    fold_losses: Floats  # the part of `log_loss` that each fold gave

    @property
    def log_loss(self) -> float:
        return float(self.fold_losses.sum())


class Search:
    def __init__(self, schedule: Schedule, folds: int, heat: int | None = None) -> None:
        """A `heat` of a race trains on at most so many rows of one fold, and judges its held-out rows."""
        self._schedule, self._folds_asked, self._heat = schedule, folds, heat
        self.sample, self._all_folds = schedule.runner.sample, schedule.runner.folds(folds, heat)
        if heat:
            self.sample = self.sample[self._all_folds[0].held_out]
            self._all_folds = [Fold(np.arange(0), np.arange(len(self.sample)))]
        self.folds = [fold for fold in self._all_folds if fold.validates]
        self.budget = Budget(schedule.clock.tick, schedule.clock.time_limit)
        self.trials: list[Trial] = []

    def try_out(
        self, candidates: Sequence[Candidate], stage: Stage = SEARCHING, *, may_skip: bool = False
    ) -> Self:
        """With `may_skip`, all but the first boosted candidate are dropped if time runs out before them."""
        groups = share_work(candidates)
        needed = next((group for group in groups if group[0].learner in BOOSTED), groups[0])
        tasks = [
            Task(
                candidates=group,
                fold=(fold, self._folds_asked),
                heat=self._heat,
                is_optional=may_skip and group is not needed,
            )
            for fold in range(len(self._all_folds))
            for group in groups
        ]
        results = self._schedule.run(stage, tasks)
        self.trials += [
            self._judge(candidate, variant, results[number :: len(groups)])
            for number, group in enumerate(groups)
            if all(results[number :: len(groups)])
            for variant, candidate in enumerate(group)
        ]
        return self

    def climb(self, ladder: Sequence[Candidate], first: Stage, later: Stage) -> Self:
        """Tries the middle two of ordered candidates, and goes on outwards for as long as that pays."""
        middle = len(ladder) // 2
        lower, upper = self.try_out(ladder[middle : middle + 2], first).trials
        best = min(lower, upper, key=lambda trial: trial.log_loss)
        for rung in ladder[middle - 1 :: -1] if best is lower else ladder[middle + 2 :]:
            if best.was_cut_short or self.try_out([rung], later).trials[-1].log_loss >= best.log_loss:
                break
            best = self.trials[-1]
        return self

    def held_out(self, without: int | None = None) -> Ints:
        """The rows that all folds hold out, or all but one."""
        return np.sort(np.concatenate([fold.held_out for at, fold in enumerate(self.folds) if at != without]))

    def stack(
        self, votes: Sequence[Floats32], without: int | None = None, noise: NoiseModel | None = None
    ) -> Stack:
        return Stack.of(votes, self.sample, self.held_out(without), noise, self.budget)

    def blended_loss(self, trials: Sequence[Trial]) -> float:
        """The `log_loss` of their best blend."""
        votes, rows = [trial.votes for trial in trials], self.held_out()
        blend = self.stack(votes).fit()
        losses = self._losses(blend.link.apply(blend.votes(votes, rows))[1], rows)
        return float(np.average(losses, weights=self.sample.sample_weight[rows]))

    def _losses(self, probabilities: Floats, rows: Ints | slice) -> Floats:
        if self.sample.soft_labels is None:
            return log_losses(probabilities, self.sample.labels[rows])
        return -xlogy(self.sample.soft_labels[rows], probabilities.clip(np.finfo(float).eps)).sum(axis=1)

    def _judge(self, candidate: Candidate, variant: int, results: list[HeldOutVotes]) -> Trial:
        sample, rows = self.sample, self.held_out()
        votes = np.zeros((len(sample), len(sample.columns)), np.float32)
        for fold, result in zip(self._all_folds, results, strict=True):
            votes[fold.held_out] = result.votes[variant]
        if cuts := [result.stopped_at for result in results if result.stopped_at]:
            # The final fit must stop where these did, or the link would not suit its votes.
            candidate = candidate.with_params(rounds=sum(cuts) // len(cuts))
        predicted, probabilities = self.stack([votes]).fit().link.apply(votes.astype(np.float64))
        weights = sample.sample_weight / sample.sample_weight[rows].sum()
        losses = weights * self._losses(probabilities, slice(None))
        return Trial(
            candidate,
            votes,
            was_cut_short=any(result.was_late for result in results),
            cost=float(np.mean([result.costs[variant] for result in results])),
            error=float(weights[rows] @ (predicted != sample.labels)[rows]),
            fold_losses=np.array([losses[fold.held_out].sum() for fold in self.folds]),
        )
