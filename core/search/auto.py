"""What `auto` tries: a spread of unlike candidates, which the blend then weighs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from core.learners.base import Sample
from core.learners.least_squares.learner import MOST_ROWS
from core.model.member import vote_columns
from core.model.summary import Recipe
from core.search.choice import MOST_MICROSECONDS
from core.search.parameters import LEAST_SQUARES, expand
from core.search.search import Trial

ROWS_WORTH_POLISHING = 5000  # up to here, finer folds and shorter steps are both cheap and a gain
FINER_FOLDS = 8
_SECONDS = 200  # to plan for, on one core, if there is no time limit

# Each list begins with its most useful candidates: a large table tries only the first few.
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
# Metric, sharpness and ridges.
_SMOOTH = [
    ("diagonal", 8.0, (0.2,)),
    ("whitened", 1.0, (0.1, 1.0)),
    ("full", 6.0, (0.1,)),
    ("plain", 1.0, (0.1, 2.0)),
]


def candidates(
    sample: Sample, learner: str | None, params: Mapping[str, Any], time_limit: float | None
) -> list[Recipe]:
    """`params` are pinned in the boosted candidates of `learner`, or of trees if that is None."""
    rows, columns, rounds = len(sample.labels), vote_columns(sample.classes), _rounds(sample)
    seconds = min(time_limit or math.inf, _SECONDS)
    # The rough seconds of one candidate's folds. Shapes alone give them, so the choice is repeatable.
    boosted = columns * rounds * (rows * (20 + len(sample.levels)) * 2e-9 + 2e-4)
    smooth = min(rows, MOST_ROWS) * 2e-4 + rows * 6e-6

    recipes: list[Recipe] = []
    if learner in (None, "svm"):
        for metric, sharpness, ridges in _SMOOTH[: int(0.2 * seconds / smooth)]:
            shapes: Any = ({"metric": metric, "sharpness": sharpness, "ridge": ridge} for ridge in ridges)
            recipes += [Recipe(algorithm=LEAST_SQUARES, learner="svm", params=shape) for shape in shapes]
    for settings in _BOOSTED[learner or "tree"][: max(int(0.5 * seconds / boosted), 1 if time_limit else 2)]:
        # More rows outvote wrong labels by themselves, and need less mistrust.
        sized = {"rounds": rounds, **settings, "c": round(settings["c"] * min(1, (2000 / rows) ** 0.5), 5)}
        recipes += _boosted(learner or "tree", sized | dict(params), sample)
    if learner is None and 25 * boosted < seconds:
        recipes += _boosted("rbf", _BOOSTED["rbf"][0], sample)
    return recipes


def in_shorter_steps(chosen: Sequence[Trial]) -> list[Recipe]:
    """More rounds of shorter steps average out the draws, and leave the votes' scale as the link knows it."""
    trees = [trial for trial in chosen if trial.recipe.learner == "tree"]
    spare = MOST_MICROSECONDS - sum(trial.cost for trial in chosen)
    factor = int(np.clip(1 + spare / (1 + sum(trial.cost for trial in trees)), 1, 3))

    def shortened(recipe: Recipe) -> Recipe:
        params: dict[str, Any] = recipe.params
        rounds, rate = params["rounds"] * factor, round(params["learning_rate"] / factor, 4)
        return recipe.with_params(rounds=rounds, learning_rate=rate)

    return [shortened(t.recipe) if t.recipe.learner == "tree" else t.recipe for t in chosen]


def _rounds(sample: Sample) -> int:
    return int(np.clip(round(2 * len(sample.labels) ** 0.5, -1), 100, 400))


def _boosted(learner: str, params: Mapping[str, Any], sample: Sample) -> list[Recipe]:
    return expand("adaboost_reg", learner, params, sample.copies)
