"""What `auto` tries: a spread of unlike candidates, which the blend then weighs."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from core.learners.base import Sample
from core.model.member import vote_columns
from core.model.summary import Recipe
from core.search.parameters import LEAST_SQUARES, expand

# Each list begins with its most useful candidates: a large table tries only the first few.
# Short steps and few, random thresholds make smooth ensembles, which wrong labels sway less.
_BOOSTED: dict[str, list[dict[str, Any]]] = {
    "tree": [
        {"depth": 6, "c": 0.003, "learning_rate": 0.2, "threshold_fraction": 0.3},
        {"depth": 12, "c": 0.3, "learning_rate": 0.3, "threshold_fraction": 0.05, "smoothing": 3},
        {"depth": 4, "c": 0.1, "learning_rate": 0.2, "threshold_fraction": 0.2, "feature_fraction": 0.3},
        {"depth": 1, "c": 0.01, "learning_rate": 0.5, "threshold_fraction": 0.5},
    ],
    "rbf": [
        {"centers": 16, "c": 0.03, "steps": 3, "ridge": 1e-5, "rounds": 20},
        {"centers": 4, "c": 0.1, "steps": 3, "ridge": 1e-5, "rounds": 30},
    ],
    "svm": [{"svm_c": 1.0, "c": 0.1, "output": "confidence", "rounds": 20}],
}
# Metric, sharpness and ridges.
_SMOOTH = [
    ("diagonal", 8.0, (0.15, 1.5)),
    ("full", 0.5, (0.03,)),
    ("diagonal", 0.5, (0.03, 0.3)),
    ("plain", 1.0, (0.1, 2.0)),
]


def candidates(sample: Sample, learner: str | None, params: Mapping[str, Any]) -> list[Recipe]:
    """`params` are pinned in the boosted candidates of `learner`, or of trees if that is None."""
    work = len(sample.labels) * vote_columns(sample.classes)
    count = 4 if work <= 500_000 else 3 if work <= 2_000_000 else 2
    recipes = [
        recipe
        for settings in _BOOSTED[learner or "tree"][:count]
        for recipe in _boosted(learner or "tree", {"rounds": _rounds(sample), **settings, **params}, sample)
    ]
    if learner is None and work <= 100_000:
        recipes += _boosted("rbf", _BOOSTED["rbf"][0], sample)
    if learner in (None, "svm"):
        recipes[:0] = _smooth(sample)
    return recipes


def _rounds(sample: Sample) -> int:
    return int(np.clip(round(2 * len(sample.labels) ** 0.5, -1), 100, 400))


def _boosted(learner: str, params: Mapping[str, Any], sample: Sample) -> list[Recipe]:
    return expand("adaboost_reg", learner, params, sample.copies)


def _smooth(sample: Sample) -> Iterator[Recipe]:
    for metric, sharpness, ridges in _SMOOTH[: 4 if len(sample.labels) <= 100_000 else 1]:
        for ridge in ridges:
            params = {"metric": metric, "sharpness": sharpness, "ridge": ridge}
            yield Recipe(algorithm=LEAST_SQUARES, learner="svm", params=params)
