"""Chooses among a search's trials, and validates the choosing itself.

Each fold is scored by a choice and a link made without it. Otherwise the luckiest of many candidates would
flatter the figures. The noise is found once, from all folds: allowing for it moves answers away from the
labels as given, so it cannot flatter.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.model.scorer import Prediction
from softmargin.noise.diagnosis import Diagnosis, diagnose
from softmargin.noise.likelihood import Labels
from softmargin.noise.model import NoiseModel
from softmargin.search.search import Search, Trial
from softmargin.search.stacking import Blend, Stack

_PRICE_OF_A_MICROSECOND = 0.05
MOST_MICROSECONDS = 50
_MOST_MEMBERS = 4
_LEAST_CONTRIBUTION = 0.05

Chooser = Callable[[Search, int | None, NoiseModel], Blend]  # from the folds but one, or from all


@dataclass(frozen=True)
class Choice:
    trials: list[Trial]
    folds: int
    blend: Blend
    votes: Floats  # of that blend, out of fold
    validated: Ints  # the rows that `validation` speaks of
    validation: Prediction
    diagnosis: Diagnosis

    @property
    def chosen(self) -> list[Trial]:
        return [self.trials[number] for number in np.flatnonzero(self.blend.shares)]


def choose(search: Search, chooser: Chooser) -> Choice:
    candidates = [trial.votes for trial in search.trials]
    diagnosis = _diagnose(search, candidates)
    blend = chooser(search, None, diagnosis.believed)
    rows = search.held_out()
    labels, probabilities = np.empty(len(rows), np.int64), np.empty((len(rows), search.sample.classes))
    votes = np.empty((len(rows), len(search.sample.columns)))
    for number, fold in enumerate(search.folds):
        unaware, places = chooser(search, number, diagnosis.believed), np.searchsorted(rows, fold.held_out)
        votes[places] = fold_votes = unaware.votes(candidates, fold.held_out)
        labels[places], probabilities[places] = unaware.link.apply(fold_votes)
    validation = Prediction(labels, probabilities, votes)
    return Choice(
        search.trials, len(search.folds), blend, blend.votes(candidates), rows, validation, diagnosis
    )


def reweigh(choice: Choice, finer: Search) -> Choice:
    """The chosen trials' shares, link and votes from finer folds, whose models are nearer the final ones."""
    numbers = [[trial.candidate for trial in choice.trials].index(trial.candidate) for trial in finer.trials]
    candidates = [trial.votes for trial in finer.trials]
    diagnosis = _diagnose(finer, [*candidates, *(trial.votes for trial in choice.trials)])
    blend = finer.stack(candidates, noise=diagnosis.believed).fit()
    among_all = blend.among(len(choice.trials), numbers)
    return replace(choice, blend=among_all, votes=blend.votes(candidates), diagnosis=diagnosis)


def _diagnose(search: Search, candidates: list[Floats32]) -> Diagnosis:
    """From every candidate, however slow to score."""
    # Weights say which rows matter, not which labels are wrong.
    sample = replace(search.sample, sample_weight=np.ones(len(search.sample)))
    blend = Stack.of(candidates, sample, search.held_out(), None, search.budget).fit()
    if sample.soft_labels is not None:  # they are of the true class already, and the retrainer has the noise
        none = NoiseModel.none(sample.classes, Labels.of(sample).labellers.max() + 1)
        return Diagnosis(blend.link.apply(blend.votes(candidates))[1].astype(np.float32), none, none, (0, 1))
    return diagnose(blend.votes(candidates), Labels.of(sample), search.budget, sample.groups)


def best_trial(search: Search, without: int | None, noise: NoiseModel) -> Blend:
    losses = [
        trial.log_loss - (0 if without is None else trial.fold_losses[without]) for trial in search.trials
    ]
    return _blend_of(search, [int(np.argmin(losses))], without, noise)


def best_blend(search: Search, without: int | None, noise: NoiseModel) -> Blend:
    """Candidates pay for their time to score, so of two that are equally good the cheaper one stays."""
    costs = np.array([trial.cost for trial in search.trials])
    stack = search.stack([trial.votes for trial in search.trials], without, noise)
    contributions = stack.contributions(_PRICE_OF_A_MICROSECOND * costs)
    # With many classes one candidate can exceed the whole budget. If it matters, accuracy comes first.
    budget = (
        MOST_MICROSECONDS
        + costs[(costs > MOST_MICROSECONDS) & (contributions > 0.2 * contributions.sum())].sum()
    )
    order = np.argsort(-contributions, kind="stable").tolist()
    kept, spent = [order[0]], costs[order[0]]
    for candidate in order[1:]:
        if (
            len(kept) < _MOST_MEMBERS
            and contributions[candidate] > _LEAST_CONTRIBUTION * contributions.sum()
            and spent + costs[candidate] <= budget
        ):
            kept.append(candidate)
            spent += costs[candidate]
    return _blend_of(search, kept, without, noise)


def _blend_of(search: Search, kept: list[int], without: int | None, noise: NoiseModel) -> Blend:
    blend = search.stack([search.trials[number].votes for number in kept], without, noise).fit()
    return blend.among(len(search.trials), kept)
