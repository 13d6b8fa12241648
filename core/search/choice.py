"""Chooses among a search's trials, and validates the choosing itself.

Each fold is scored by a choice and a link made without it. Otherwise the luckiest of many candidates would
flatter the figures.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.scorer import Prediction
from core.search.search import Search
from core.search.stacking import Blend

Chooser = Callable[[Search, int | None], Blend]  # from the folds but one, or from all


@dataclass(frozen=True)
class Choice:
    blend: Blend
    votes: Floats  # of that blend, out of fold
    validation: Prediction


def choose(search: Search, chooser: Chooser) -> Choice:
    candidates = [trial.votes for trial in search.trials]
    blend = chooser(search, None)
    rows = len(search.folds)
    labels, probabilities = np.empty(rows, np.int64), np.empty((rows, search.sample.classes))
    votes = np.empty(candidates[0].shape)
    for fold, held_out in enumerate(search.held_out):
        unaware = chooser(search, fold)
        votes[held_out] = fold_votes = unaware.votes(candidates, held_out)
        labels[held_out], probabilities[held_out] = unaware.link.apply(fold_votes)
    return Choice(blend, blend.votes(candidates), Prediction(labels, probabilities, votes))


def best_trial(search: Search, without: int | None) -> Blend:
    losses = [
        trial.log_loss - (0 if without is None else trial.fold_losses[without]) for trial in search.trials
    ]
    best = int(np.argmin(losses))
    return Blend(np.eye(len(losses))[best], search.stack([search.trials[best].votes], without).link)
