"""`auto` on a large table: candidates race on samples, and only those that pay are cross-validated.

    first heat     2,000 rows: do kernels, smooth ensembles or the words of texts add to trees at all?
    second heat    up to 100,000 rows: those that did, against trees that stop early
    later heats    trees of other depths

What a candidate must gain grows with its time. That is reckoned from shapes, so that a race is repeatable.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from softmargin.learners.registry import BOOSTED, DIRECT
from softmargin.learners.sample import Sample
from softmargin.learners.trees.kind import TARGET_STATISTICS, has_many_categories
from softmargin.model.summary import Candidate
from softmargin.search import auto
from softmargin.search.parameters import expand
from softmargin.search.schedule import FIRST_HEAT, LAST_HEAT, SECOND_HEAT, THIRD_HEAT, Schedule
from softmargin.search.search import Search, Trial

_FIRST_HEAT_ROWS, _HEAT_ROWS = 2000, 100_000
_TREES_ALONE = 200_000  # rows from which nothing else has been seen to help
_GAIN_FOR_A_SECOND = 0.004  # the share of the log loss that a candidate must save, for its time
_LEAST_GAIN, _GAIN_FOR_RARE, _GAIN_FOR_TEXT = 0.002, 0.005, 0.05
_MOST_RIVALS = 3

_SHALLOW, _DEEP, _DEEPEST = 2, 7, 12
_TREES = {"depth": 4, "learning_rate": 0.15, "rounds": 800, "feature_fraction": 0.3, "smoothing": 10}
_SHORT_RATE, _LONGEST_RATE = 0.05, 0.5
_FEWEST_ROUNDS, _MOST_ROUNDS = 100, 500


def race(schedule: Schedule, folds: int, learner: str | None) -> list[Candidate]:
    """The candidates to cross-validate. `learner` is `tree`, or None for any."""
    sample, limit = schedule.runner.sample, schedule.clock.time_limit
    rivals, with_text = _first_heat(Search(schedule, folds, _FIRST_HEAT_ROWS), sample, learner, limit)
    rows = int(np.clip(len(sample) * 0.05 * limit / auto.seconds_for_trees(sample), 1000, _HEAT_ROWS))
    heat = Search(schedule, folds, rows)
    trees = _trees(sample, with_text)
    entrants = [trees, trees.with_params(rare_combinations=True)][: 1 + has_many_categories(sample)]
    heat.try_out(entrants + rivals, SECOND_HEAT)
    others, best = heat.trials[len(entrants) :], heat.trials[0]
    # Rare combinations say something of single rows, so a model keeps them only where they matter.
    if len(entrants) > 1 and heat.trials[1].log_loss < (1 - _GAIN_FOR_RARE) * best.log_loss:
        trees, best = entrants[1], heat.trials[1]
    best = _climb_depths(heat, trees, best, schedule)
    kept = [best, *_add_rivals(heat, [best], others, sample)]
    growth = len(sample) / len(schedule.runner.folds(folds, rows)[0].training)
    return [_for_all_rows(trial, sample, growth, limit / len(kept)) for trial in kept]


def _first_heat(
    heat: Search, sample: Sample, learner: str | None, limit: float
) -> tuple[list[Candidate], bool]:
    """The rivals that go on, and whether the parts of texts say more than their whole values."""
    unlike, of_text = [], []
    if len(sample) < _TREES_ALONE and limit > 30 * auto.seconds_for_trees(sample):
        unlike = [] if learner else auto.direct_candidates(sample, limit, of_text=False)
        if not sample.rows.sparse:
            unlike += auto.boosted_candidates("tree", BOOSTED["tree"].candidates(sample)[2::2], {}, sample)
    if sample.rows.sparse:
        of_text = auto.direct_candidates(sample, limit, of_text=True)
    if not unlike and not of_text:
        return [], False
    trials = heat.try_out([_trees(sample, with_text=False), *unlike, *of_text[:1]], FIRST_HEAT).trials
    kept = [trials[0]]
    with_text = (
        bool(of_text) and heat.blended_loss([*kept, trials[-1]]) < (1 - _GAIN_FOR_TEXT) * kept[0].log_loss
    )
    kept += trials[-1:] if with_text else []
    rivals = [trial.candidate for trial in _add_rivals(heat, kept, trials[1 : 1 + len(unlike)], sample)]
    return rivals + (of_text if with_text and not learner else []), with_text


def _climb_depths(heat: Search, trees: Candidate, first: Trial, schedule: Schedule) -> Trial:
    """Deeper trees, and then deeper still or else shallower ones. It gives the best."""
    trials = [first]
    if schedule.clock.has_time():
        trials.append(heat.try_out([trees.with_params(depth=_DEEP)], THIRD_HEAT).trials[-1])
    gain = 1 - trials[-1].log_loss / first.log_loss
    if abs(gain) > _LEAST_GAIN and schedule.clock.has_time():
        depth = _DEEPEST if gain > 0 else _SHALLOW
        trials.append(heat.try_out([trees.with_params(depth=depth)], LAST_HEAT).trials[-1])
    return min(trials, key=lambda trial: trial.log_loss)


def _trees(sample: Sample, with_text: bool) -> Candidate:
    params = {**_TREES, "target_statistics": TARGET_STATISTICS, "text": with_text}
    return expand("logistic", "tree", params, sample)[0]


def _add_rivals(heat: Search, leaders: list[Trial], rivals: Sequence[Trial], sample: Sample) -> list[Trial]:
    """Those that, one after another, lower the blend's loss by more than their time is worth."""
    kept, left, loss = list(leaders), list(rivals), heat.blended_loss(leaders)
    while left and len(kept) <= _MOST_RIVALS:
        losses = np.array([heat.blended_loss([*kept, rival]) for rival in left])
        prices = np.array([_LEAST_GAIN + _GAIN_FOR_A_SECOND * _seconds(rival, sample) for rival in left])
        profits = 1 - losses / loss - prices
        if profits.max() <= 0:
            break
        winner, loss = left[profits.argmax()], losses[profits.argmax()]
        kept.append(winner)
        left = [
            rival for rival, profit in zip(left, profits, strict=True) if profit > 0 and rival is not winner
        ]
    return kept[len(leaders) :]


def _seconds(trial: Trial, sample: Sample) -> float:
    """Up to a point: what matters on a large table is a candidate's time beside the trees'."""
    kind = DIRECT.get(trial.candidate.learner)
    if kind and kind.reads_text:  # they share most of their work, and are what such a table rests on
        return 0.0
    return min(kind.seconds(sample) if kind else auto.seconds_for_trees(sample), 5.0)


def _for_all_rows(trial: Trial, sample: Sample, growth: float, time_limit: float) -> Candidate:
    """More rows and shorter steps both bear a longer path than the one at which the heat stopped."""
    params: dict[str, Any] = trial.candidate.params
    if trial.candidate.algorithm != "logistic":
        return trial.candidate
    path = 1.15 * growth**0.3 * params["rounds"] * params["learning_rate"]
    affordable = 0.2 * time_limit / auto.seconds_for_trees(sample, rounds=1)
    rounds = math.ceil(min(max(path / _SHORT_RATE, _FEWEST_ROUNDS), _MOST_ROUNDS, affordable))
    return trial.candidate.with_params(
        rounds=rounds, learning_rate=round(min(path / rounds, _LONGEST_RATE), 4)
    )
