"""What is believed of a model's training rows now, with every review so far applied."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from softmargin.arrays import Label
from softmargin.model.model import Model
from softmargin.reports.report import Report
from softmargin.reports.suspects import Findings
from softmargin.reviews.assessment import Assessment
from softmargin.reviews.record import Review
from softmargin.tables.table import Table


class Standing(NamedTuple):
    report: Report
    classes: list[Label]  # with any that reviews emptied before the model was trained
    findings: Findings
    estimated_noise: float | None
    noise_range: tuple[float, float] | None


def find_standing(
    model: Model, report: Report, reviews: Sequence[Review] | None, read_table: Callable[[], Table]
) -> Standing:
    """`reviews` is None if the table is gone, and they with it. Then all is as training left it."""
    if reviews is None or report.probabilities is None or (not reviews and report.first_pass is None):
        summary = model.summary
        return Standing(
            report, model.classes, Findings.of(report), summary.estimated_noise, summary.noise_range
        )

    assessment = Assessment.of(model, report, reviews, read_table)
    first, classes = assessment.first_pass.report, assessment.first_pass.classes
    if first is not report:  # the rows are the first pass's, and their margins this version's own
        margins, influence = np.zeros((2, len(first.rows)))
        places = np.searchsorted(first.rows, report.rows)
        margins[places], influence[places] = report.validation_margins, report.influence
        first = replace(first, validation_margins=margins, influence=influence)
    estimate, low, high = assessment.noise
    return Standing(first, classes, assessment.findings, estimate, (low, high))
