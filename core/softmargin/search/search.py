"""Tries candidates on every fold, and keeps their out-of-fold votes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.model.summary import Candidate
from softmargin.noise.likelihood import Tick
from softmargin.noise.model import NoiseModel
from softmargin.reports.metrics import log_losses
from softmargin.search.fitting import share_work
from softmargin.search.results import HeldOutVotes
from softmargin.search.stacking import Stack
from softmargin.search.tasks import RunTasks, Task, TaskRunner


@dataclass(frozen=True)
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
    def __init__(self, runner: TaskRunner, folds: int, tick: Tick) -> None:
        self.tick = tick
        self.sample, self._all_folds, self._folds_asked = runner.sample, runner.folds(folds), folds
        self.folds = [fold for fold in self._all_folds if fold.validates]
        self.trials: list[Trial] = []

    def try_out(self, candidates: Sequence[Candidate], run: RunTasks) -> Self:
        groups, count = share_work(candidates), len(self._all_folds)
        results = run(
            [Task(candidates=group, fold=(at, self._folds_asked)) for group in groups for at in range(count)]
        )
        self.trials += [
            self._judge(candidate, variant, results[number * count : (number + 1) * count])
            for number, group in enumerate(groups)
            for variant, candidate in enumerate(group)
        ]
        return self

    def climb(self, ladder: Sequence[Candidate], run_first: RunTasks, run_later: RunTasks) -> Self:
        """Tries the middle two of ordered candidates, and goes on outwards for as long as that pays."""
        middle = len(ladder) // 2
        lower, upper = self.try_out(ladder[middle : middle + 2], run_first).trials
        best = min(lower, upper, key=lambda trial: trial.log_loss)
        for rung in ladder[middle - 1 :: -1] if best is lower else ladder[middle + 2 :]:
            if best.was_cut_short or self.try_out([rung], run_later).trials[-1].log_loss >= best.log_loss:
                break
            best = self.trials[-1]
        return self

    def held_out(self, without: int | None = None) -> Ints:
        """The rows that all folds hold out, or all but one."""
        return np.sort(np.concatenate([fold.held_out for at, fold in enumerate(self.folds) if at != without]))

    def stack(
        self, votes: Sequence[Floats32], without: int | None = None, noise: NoiseModel | None = None
    ) -> Stack:
        return Stack.of(votes, self.sample, self.held_out(without), noise, self.tick)

    def _judge(self, candidate: Candidate, variant: int, results: list[HeldOutVotes]) -> Trial:
        sample, rows = self.sample, self.held_out()
        votes = np.zeros((len(sample), len(sample.columns)), np.float32)
        for fold, result in zip(self._all_folds, results, strict=True):
            votes[fold.held_out] = result.votes[variant]
        if cuts := [result.cut_at for result in results if result.cut_at]:
            # The final fit must stop where these did, or the link would not suit its votes.
            candidate = candidate.with_params(rounds=sum(cuts) // len(cuts))
        predicted, probabilities = self.stack([votes]).fit().link.apply(votes.astype(np.float64))
        weights = sample.sample_weight / sample.sample_weight[rows].sum()
        losses = weights * log_losses(probabilities, sample.labels)
        return Trial(
            candidate,
            votes,
            was_cut_short=bool(cuts),
            cost=float(np.mean([result.costs[variant] for result in results])),
            error=float(weights[rows] @ (predicted != sample.labels)[rows]),
            fold_losses=np.array([losses[fold.held_out].sum() for fold in self.folds]),
        )
