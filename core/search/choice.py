"""Chooses among a search's trials, and validates the choosing itself.

Each fold is scored by a choice and a link made without it. Otherwise the luckiest of many candidates would
flatter the figures.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.model.scorer import Prediction
from core.search.search import Search
from core.search.stacking import Blend

_PRICE_OF_A_MICROSECOND = 0.05
_MOST_MICROSECONDS = 50
_SMALLEST_SHARE = 0.04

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
    return _blend_of(search, np.array([np.argmin(losses)]), without)


def best_blend(search: Search, without: int | None) -> Blend:
    """Candidates pay for their time to score, so of two that are equally good the cheaper one stays."""
    costs = np.array([trial.cost for trial in search.trials])
    stack = search.stack([trial.votes for trial in search.trials], without)
    shares = stack.fit(prices=_PRICE_OF_A_MICROSECOND * costs).shares
    order = np.argsort(-shares, kind="stable")
    kept, spent = [order[0]], costs[order[0]]
    for candidate in order[1:]:
        if shares[candidate] >= _SMALLEST_SHARE and spent + costs[candidate] <= _MOST_MICROSECONDS:
            kept.append(candidate)
            spent += costs[candidate]
    return _blend_of(search, np.array(kept), without)


def _blend_of(search: Search, kept: Ints, without: int | None) -> Blend:
    blend = search.stack([search.trials[number].votes for number in kept], without).fit_noise_by_class()
    return Blend(np.bincount(kept, blend.shares, len(search.trials)), blend.link)
