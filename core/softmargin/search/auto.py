"""What `auto` tries: candidates of several kinds, which the blend then weighs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from softmargin.learners.kind import DirectKind, Settings
from softmargin.learners.registry import BOOSTED, DIRECT
from softmargin.learners.sample import Sample
from softmargin.model.summary import Candidate
from softmargin.search.choice import MOST_MICROSECONDS
from softmargin.search.parameters import combinations, expand
from softmargin.search.search import Trial

ROWS_WORTH_POLISHING = 5000  # up to here, finer folds and shorter steps are both cheap and a gain
CELLS_WORTH_POLISHING = 1_000_000
FINER_FOLDS = 8
_MOST_CLASSES_OVER_TEXT = 20  # each class adds both a score to split on and an ensemble
_SECONDS = 200  # to plan for, on one core, if there is no time limit


def candidates(
    sample: Sample, learner: str | None, params: Mapping[str, Any], time_limit: float
) -> list[Candidate]:
    """`params` are pinned in the boosted candidates of `learner`, or of trees if that is None.

    How many there are follows from shapes alone, not from a clock, so that the search is repeatable.
    """
    seconds = min(time_limit, _SECONDS)
    affordable = int(0.5 * seconds / seconds_for_trees(sample))
    found = []
    if learner in (None, "svm"):
        found += direct_candidates(sample, time_limit, of_text=False)
        found += direct_candidates(sample, time_limit, of_text=True)
    settings = BOOSTED[learner or "tree"].candidates(sample)[: max(affordable, 1 + math.isinf(time_limit))]
    found += boosted_candidates(learner or "tree", settings, params, sample)
    if learner is None and affordable > 12:  # a net takes as long as many trees
        found += boosted_candidates("rbf", BOOSTED["rbf"].candidates(sample)[:1], {}, sample)
    return found


def text_candidates(sample: Sample, time_limit: float) -> list[Candidate]:
    """For a table that rests on its text. Trees add only what other columns do in combination with it."""
    linear = _direct(DIRECT["linear"], sample, 0.5 * min(time_limit, _SECONDS))
    is_affordable = sample.classes <= _MOST_CLASSES_OVER_TEXT and time_limit > 4 * seconds_for_trees(sample)
    trees = BOOSTED["tree"].candidates(sample)[1:2] if len(sample.levels) and is_affordable else []
    return linear + boosted_candidates("tree", trees, {}, sample)


def direct_candidates(sample: Sample, time_limit: float, *, of_text: bool) -> list[Candidate]:
    kinds = [
        kind for kind in DIRECT.values() if kind.reads_text == of_text and (of_text or len(sample.levels))
    ]
    return [found for kind in kinds for found in _direct(kind, sample, 0.2 * min(time_limit, _SECONDS))]


def boosted_candidates(
    learner: str, settings: Sequence[Settings], pinned: Mapping[str, Any], sample: Sample
) -> list[Candidate]:
    # More rows outvote wrong labels by themselves, and need less mistrust.
    mistrust = min(1, math.sqrt(2000 / len(sample)))
    every = (
        {"rounds": _rounds(sample), **own, "c": round(own["c"] * mistrust, 5), **pinned} for own in settings
    )
    return [found for params in every for found in expand("adaboost_reg", learner, params, sample)]


def in_shorter_steps(chosen: Sequence[Trial], sample: Sample) -> list[Candidate]:
    """More rounds of shorter steps average out the draws, and leave the votes' scale as the link knows it."""
    trees = [trial for trial in chosen if trial.candidate.learner == "tree"]
    spare = MOST_MICROSECONDS - sum(trial.cost for trial in chosen)
    # The more rows, the less is left to average out.
    most = 3 if len(sample) <= ROWS_WORTH_POLISHING else 2 if len(sample) <= 200_000 else 1
    factor = int(np.clip(1 + spare / (1 + sum(trial.cost for trial in trees)), 1, most))

    def shortened(candidate: Candidate) -> Candidate:
        if candidate.learner != "tree":
            return candidate
        params: dict[str, Any] = candidate.params
        rounds, rate = params["rounds"] * factor, round(params["learning_rate"] / factor, 4)
        return candidate.with_params(rounds=rounds, learning_rate=rate)

    return [shortened(trial.candidate) for trial in chosen]


def _direct(kind: DirectKind, sample: Sample, seconds: float) -> list[Candidate]:
    return [
        Candidate(algorithm=kind.algorithm, learner=kind.name, params=params)
        for settings in kind.candidates(sample)[: max(int(seconds / kind.seconds(sample)), kind.reads_text)]
        for params in combinations(settings)
    ]


def _rounds(sample: Sample) -> int:
    return int(np.clip(round(2 * math.sqrt(len(sample)), -1), 100, 400))


def seconds_for_trees(sample: Sample, rounds: int | None = None) -> float:
    """Roughly, for all folds of one candidate."""
    a_round = len(sample) * (20 + len(sample.levels)) * 2e-9 + 2e-4
    return len(sample.columns) * (rounds or _rounds(sample)) * a_round
