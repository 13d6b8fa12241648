"""Warnings that only a finished model can give."""

from collections.abc import Iterator

import numpy as np

from softmargin.features.leaks import REMEDY
from softmargin.model.summary import Summary
from softmargin.reports.report import Report
from softmargin.search.choice import Choice
from softmargin.tables.cells import quote

# One column stands out with this share of the importance, if that is so many times the next one's.
_LEANING_SHARE, _LEANING_RATIO = 0.45, 4
_FEWEST_FEATURES = 4


def advise(summary: Summary, report: Report, choice: Choice | None) -> Iterator[str]:
    """`summary.warnings` holds those that were given so far."""
    searched_in_haste = choice and any(trial.was_cut_short for trial in choice.trials)
    if searched_in_haste or any(member.stopped == "time_limit" for member in summary.members):
        yield "The time limit cut training short. A longer one may give a better model."

    if is_near_chance(summary):
        remedy = "Check that the features say something about the target."
        if summary.params.get("depth") == 1:
            remedy = "Trees of depth 1 cannot combine columns: try deeper trees, with a larger depth."
        yield (
            "The model is hardly better than always answering with the most common class, "
            f"so it cannot tell which labels are wrong, or how many. {remedy}"
        )
    else:
        yield from _leaning(summary)

    if summary.algorithm == "lp_reg" and np.mean(np.abs(report.margins) < 1e-6) > 0.25:
        yield "The vote is zero on many rows, as when nu is below the share of wrong labels. Raise nu."


def is_near_chance(summary: Summary) -> bool:
    metrics = summary.metrics.validation or summary.metrics.training
    return metrics.error >= 0.9 * (metrics.baseline_error or 0) and (metrics.auc or 0.5) < 0.6


def _leaning(summary: Summary) -> Iterator[str]:
    if len(summary.importance) < _FEWEST_FEATURES:
        return
    first, second = summary.importance[:2]
    name, types = quote(first.name), {feature.name: feature.type for feature in summary.features}
    is_named = any(name in warning and REMEDY in warning for warning in summary.warnings)
    stands_out = first.importance >= max(_LEANING_SHARE, _LEANING_RATIO * second.importance)
    if stands_out and not is_named and types[first.name] != "text":  # a text holds as much as many columns
        yield (
            f"The model leans on column {name} far more than on any other, with {first.importance:.0%} of "
            f"the importance, so it may be a leak. {REMEDY}"
        )
