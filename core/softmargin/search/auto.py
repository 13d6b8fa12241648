"""What `auto` tries: a spread of unlike candidates, which the blend then weighs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from softmargin.learners.base import Sample
from softmargin.learners.least_squares.learner import MOST_ROWS
from softmargin.model.member import vote_columns
from softmargin.model.summary import Recipe
from softmargin.search.choice import MOST_MICROSECONDS
from softmargin.search.parameters import LEAST_SQUARES, expand
from softmargin.search.search import Trial

ROWS_WORTH_POLISHING = 5000  # up to here, finer folds and shorter steps are both cheap and a gain
FINER_FOLDS = 8
_SECONDS = 200  # to plan for, on one core, if there is no time limit
_FEW_ROWS, _MANY_ROWS = 1000, 5000

# Each list begins with its most useful candidates, since a large table or a short limit allows only a few.
# Short steps and few, random thresholds make smooth ensembles, which wrong labels sway less.
_BOOSTED: dict[str, list[dict[str, Any]]] = {
    "tree": [
        {"depth": 6, "c": 0.003, "learning_rate": 0.2, "threshold_fraction": 0.3},
        {"depth": 4, "c": 0.1, "learning_rate": 0.2, "threshold_fraction": 0.2, "feature_fraction": 0.3},
        {"depth": 12, "c": 0.3, "learning_rate": 0.3, "threshold_fraction": 0.05, "smoothing": 3},
        {"depth": 1, "c": 0.01, "learning_rate": 0.5, "threshold_fraction": 0.5},
        {"depth": 12, "c": 0.05, "learning_rate": 0.03, "threshold_fraction": 0.05, "smoothing": 3},
    ],
    "rbf": [
        {"centers": 16, "c": 0.03, "steps": 3, "ridge": 1e-5, "rounds": 20},
        {"centers": 4, "c": 0.1, "steps": 3, "ridge": 1e-5, "rounds": 30},
    ],
    "svm": [{"svm_c": 1.0, "c": 0.1, "output": "confidence", "rounds": 20}],
}
_TREES_FOR_MANY_ROWS = {"depth": 5, "c": 0.002, "learning_rate": 0.3}  # which can afford exact thresholds

# Metric, sharpness and ridges.
_SMOOTH = [
    ("diagonal", 8.0, [0.2]),
    ("whitened", 1.0, [0.1, 1.0]),
    ("full", 6.0, [0.1]),
    ("plain", 1.0, [0.1, 2.0]),
]
_SMOOTH_FOR_FEW_ROWS = ("plain", 6.0, [15.0])  # little more than a local mean of the labels


def candidates(
    sample: Sample, learner: str | None, params: Mapping[str, Any], time_limit: float | None
) -> list[Recipe]:
    """`params` are pinned in the boosted candidates of `learner`, or of trees if that is None.

    How many there are follows from shapes alone, not from a clock, so that the search is repeatable.
    """
    seconds = min(time_limit or math.inf, _SECONDS)
    affordable = int(0.5 * seconds / _seconds_for_trees(sample))
    boosted = _BOOSTED[learner or "tree"]
    if learner in (None, "tree") and len(sample.labels) > _MANY_ROWS:
        boosted = [*boosted, _TREES_FOR_MANY_ROWS]

    recipes = _smooth(len(sample.labels), 0.2 * seconds) if learner in (None, "svm") else []
    for settings in boosted[: max(affordable, 1 if time_limit else 2)]:
        recipes += _boosted(learner or "tree", settings, params, sample)
    if learner is None and affordable > 12:  # a net takes as long as many trees
        recipes += _boosted("rbf", _BOOSTED["rbf"][0], {}, sample)
    return recipes


def in_shorter_steps(chosen: Sequence[Trial]) -> list[Recipe]:
    """More rounds of shorter steps average out the draws, and leave the votes' scale as the link knows it."""
    trees = [trial for trial in chosen if trial.recipe.learner == "tree"]
    spare = MOST_MICROSECONDS - sum(trial.cost for trial in chosen)
    factor = int(np.clip(1 + spare / (1 + sum(trial.cost for trial in trees)), 1, 3))

    def shortened(recipe: Recipe) -> Recipe:
        if recipe.learner != "tree":
            return recipe
        params: dict[str, Any] = recipe.params
        rounds, rate = params["rounds"] * factor, round(params["learning_rate"] / factor, 4)
        return recipe.with_params(rounds=rounds, learning_rate=rate)

    return [shortened(trial.recipe) for trial in chosen]


def _smooth(rows: int, seconds: float) -> list[Recipe]:
    shapes = [*_SMOOTH, _SMOOTH_FOR_FEW_ROWS] if rows <= _FEW_ROWS else _SMOOTH
    seconds_each = min(rows, MOST_ROWS) * 2e-4 + rows * 6e-6
    return [
        Recipe(
            algorithm=LEAST_SQUARES,
            learner="svm",
            params={"metric": metric, "sharpness": sharpness, "ridge": ridge},
        )
        for metric, sharpness, ridges in shapes[: int(seconds / seconds_each)]
        for ridge in ridges
    ]


def _boosted(
    learner: str, settings: Mapping[str, Any], pinned: Mapping[str, Any], sample: Sample
) -> list[Recipe]:
    # More rows outvote wrong labels by themselves, and need less mistrust.
    c = round(settings["c"] * min(1, math.sqrt(2000 / len(sample.labels))), 5)
    params = {"rounds": _rounds(sample), **settings, "c": c, **pinned}
    return expand("adaboost_reg", learner, params, sample.sample_weight)


def _rounds(sample: Sample) -> int:
    return int(np.clip(round(2 * math.sqrt(len(sample.labels)), -1), 100, 400))


def _seconds_for_trees(sample: Sample) -> float:
    """Roughly, for all folds of one candidate."""
    a_round = len(sample.labels) * (20 + len(sample.levels)) * 2e-9 + 2e-4
    return vote_columns(sample.classes) * _rounds(sample) * a_round
