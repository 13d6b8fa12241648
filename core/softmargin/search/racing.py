"""`auto` on a large table: candidates race on samples, and only those that pay are cross-validated.

    first heat     a few thousand rows: do kernels or smooth ensembles add to boosted trees at all?
    second heat    up to 100,000 rows: those that did, against trees of two depths that stop early
    third heat     one more depth, on the side of the better

What a candidate must gain grows with its time. That is reckoned from shapes, so that a race is repeatable.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from softmargin.learners.registry import BOOSTED, DIRECT
from softmargin.learners.sample import Sample
from softmargin.learners.trees.kind import TARGET_STATISTICS
from softmargin.model.summary import Candidate
from softmargin.search import auto
from softmargin.search.parameters import expand
from softmargin.search.schedule import FIRST_HEAT, SECOND_HEAT, THIRD_HEAT, Schedule
from softmargin.search.search import Search, Trial

_FIRST_HEAT_ROWS, _HEAT_ROWS = 3000, 100_000
_TREES_ALONE = 200_000  # rows from which nothing else has been seen to help
_GAIN_FOR_A_SECOND = 0.004  # the share of the log loss that a candidate must save, for its time
_LEAST_GAIN = 0.002
_MOST_RIVALS = 3

_DEPTHS = (2, 4, 7, 12)
_TREES = {"learning_rate": 0.15, "rounds": 800, "feature_fraction": 0.4, "smoothing": 10}
_SHORT_RATE, _LONGEST_RATE = 0.05, 0.5
_FEWEST_ROUNDS, _MOST_ROUNDS = 100, 500


def race(schedule: Schedule, folds: int, learner: str | None) -> list[Candidate]:
    """The candidates to cross-validate. `learner` is `tree`, or None for any."""
    sample, limit = schedule.runner.sample, schedule.clock.time_limit
    rivals = [] if learner else auto.direct_candidates(sample, limit, of_text=True)
    if len(sample) < _TREES_ALONE and limit > 30 * auto.seconds_for_trees(sample):
        first = Search(schedule, folds, _FIRST_HEAT_ROWS)
        unlike = [] if learner else auto.direct_candidates(sample, limit, of_text=False)
        unlike += auto.boosted_candidates("tree", BOOSTED["tree"].candidates(sample)[2::2], {}, sample)
        trees, *others = first.try_out([_trees(_DEPTHS[1], sample), *unlike], FIRST_HEAT).trials
        rivals += [trial.candidate for trial in _add_rivals(first, trees, others, sample)]

    rows = int(np.clip(len(sample) * 0.05 * limit / auto.seconds_for_trees(sample), 1000, _HEAT_ROWS))
    heat = Search(schedule, folds, rows)
    shallow, deep, *others = heat.try_out(
        [_trees(depth, sample) for depth in _DEPTHS[1:3]] + rivals, SECOND_HEAT
    ).trials
    if abs(shallow.log_loss - deep.log_loss) > _LEAST_GAIN * deep.log_loss and schedule.clock.has_time():
        further = _DEPTHS[0] if shallow.log_loss < deep.log_loss else _DEPTHS[-1]
        heat.try_out([_trees(further, sample)], THIRD_HEAT)
    by_loss = sorted(
        (trial for trial in heat.trials if trial not in others), key=lambda trial: trial.log_loss
    )
    best = by_loss[0]
    kept = [best, *_add_rivals(heat, best, [*by_loss[1:], *others], sample)]
    growth = len(sample) / len(schedule.runner.folds(folds, rows)[0].training)
    return [_for_all_rows(trial, sample, growth, limit / len(kept)) for trial in kept]


def _trees(depth: int, sample: Sample) -> Candidate:
    params = {**_TREES, "depth": depth, "target_statistics": TARGET_STATISTICS}
    # The heats draw as many rows as the whole table's fits will.
    drawn = {"sample_fraction": 0.7} if len(sample) <= _HEAT_ROWS else {}
    return expand("logistic", "tree", params | drawn, sample)[0]


def _add_rivals(heat: Search, best: Trial, rivals: Sequence[Trial], sample: Sample) -> list[Trial]:
    """Those that, one after another, lower the blend's loss by more than their time is worth."""
    kept, left, loss = [best], list(rivals), best.log_loss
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
    return kept[1:]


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
