"""Warnings that only a finished model can give."""

from collections.abc import Iterator

import numpy as np

from softmargin.model.summary import Summary
from softmargin.reports.report import Report
from softmargin.search.choice import Choice


def advise(summary: Summary, report: Report, choice: Choice | None) -> Iterator[str]:
    searched_in_haste = choice and any(trial.was_cut_short for trial in choice.trials)
    if searched_in_haste or any(member.stopped == "time_limit" for member in summary.members):
        yield "The time limit cut training short. A longer one may give a better model."

    metrics = summary.metrics.validation or summary.metrics.training
    if metrics.error >= 0.9 * (metrics.baseline_error or 0) and (metrics.auc or 0.5) < 0.6:
        remedy = "Check that the features say something about the target."
        if summary.params.get("depth") == 1:
            remedy = "Trees of depth 1 cannot combine columns: try deeper trees, with a larger depth."
        yield (
            "The model is hardly better than always answering with the most common class, "
            f"so it cannot tell which labels are wrong, or how many. {remedy}"
        )

    if summary.algorithm == "lp_reg" and np.mean(np.abs(report.margins) < 1e-6) > 0.25:
        yield "The vote is zero on many rows, as when nu is below the share of wrong labels. Raise nu."
