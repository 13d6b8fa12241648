"""The `tree` learner's parameters, and the trees that `auto` tries."""

from typing import Any

from softmargin.learners.kind import BoostedKind, FitContext, Settings
from softmargin.learners.parameter import OUTPUT, SHARE, Parameter, number, whole
from softmargin.learners.sample import Sample
from softmargin.learners.trees.combinations import choose_combinations
from softmargin.learners.trees.explainer import TreeExplainer
from softmargin.learners.trees.learner import BinnedSample, TreeLearner
from softmargin.learners.trees.predictor import Trees

TARGET_STATISTICS = 40  # that `auto` allows
_MANY_ROWS, _MANY_CATEGORIES = 5000, 48

# Short steps and few, random thresholds make smooth ensembles, which wrong labels move less.
_CANDIDATES: list[Settings] = [
    {"depth": 6, "c": 0.003, "learning_rate": 0.2, "threshold_fraction": 0.3},
    {"depth": 4, "c": 0.1, "learning_rate": 0.2, "threshold_fraction": 0.2, "feature_fraction": 0.3},
    {"depth": 12, "c": 0.3, "learning_rate": 0.3, "threshold_fraction": 0.05, "smoothing": 3},
    {"depth": 1, "c": 0.01, "learning_rate": 0.5, "threshold_fraction": 0.5},
    {"depth": 12, "c": 0.05, "learning_rate": 0.03, "threshold_fraction": 0.05, "smoothing": 3},
]


def has_many_categories(sample: Sample) -> bool:
    return bool(sample.levels.max(initial=0) >= _MANY_CATEGORIES)


def _candidates(sample: Sample) -> list[Settings]:
    if len(sample) <= _MANY_ROWS and not has_many_categories(sample):
        return _CANDIDATES
    return [settings | {"target_statistics": TARGET_STATISTICS // 2} for settings in _CANDIDATES]


def _make(
    context: FitContext, *, target_statistics: int, rare_combinations: bool, **params: Any
) -> TreeLearner:
    sample, threads, tick = context.sample, context.threads, context.tick
    # Scores of texts may have joined the columns.
    key = f"of {len(sample.levels)} columns, {target_statistics}"
    chosen = context.shared(
        f"combinations {key}", lambda: choose_combinations(sample, target_statistics, tick)
    )
    binned = context.shared(
        f"bins {key}, {rare_combinations}",
        lambda: BinnedSample(sample, threads, chosen, rare_combinations, tick),
    )
    return TreeLearner(binned, threads, **params)


# The rows needed to choose good splits, and the weight needed to trust a leaf, grow as square roots.
def _sample_fraction(sample: Sample) -> float:
    return 0.7 if len(sample) < 20_000 else round(60 / len(sample) ** 0.5, 3)


def _smoothing(sample: Sample) -> float:
    return max(3, round(sample.sample_weight.sum() ** 0.5 / 3))


def _learning_rate(sample: Sample, params: Settings) -> float:
    """Whole steps fit chance once a large table's structure is learnt, which takes about 80 of them."""
    is_long = len(sample) > _MANY_ROWS and params["output"] == "confidence" and params["depth"] > 3
    return round(min(max(80 / params["rounds"], 0.1), 1.0), 3) if is_long else 1.0


TREE = BoostedKind(
    name="tree",
    hypotheses=Trees,
    explainer=TreeExplainer,
    make=_make,
    parameters={
        "depth": Parameter(whole(ge=1, le=32), 6),
        "sample_fraction": Parameter(SHARE | None, _sample_fraction),
        "feature_fraction": Parameter(SHARE, lambda sample: 0.5 if len(sample) <= _MANY_ROWS else 0.8),
        "threshold_fraction": Parameter(SHARE, 1.0),
        "smoothing": Parameter(number(ge=0, le=1e12), _smoothing),
        "target_statistics": Parameter(whole(ge=0, le=200), 0),
        "rare_combinations": Parameter(bool, False),
        "output": Parameter(OUTPUT, "confidence"),
    },
    candidates=_candidates,
    learning_rate=_learning_rate,
)
