"""Whether retraining helped: both versions' errors out of fold, on the same reviewed labels."""

import numpy as np

from softmargin.arrays import Ints
from softmargin.model.summary import VersionComparison
from softmargin.reports.ranges import compare_errors, verdict_of
from softmargin.reviews.assessment import Assessment

_FEWEST_SPOT_CHECKS = 10


def compare_versions(
    assessment: Assessment, answers: Ints, earlier_answers: Ints, earlier_model: str | None
) -> VersionComparison | None:
    """The answers are each version's class for each training row, or -1 where it has none.

    Most reviewed rows were offered because the earlier version doubted them, so counting them as they come
    would favour any other model. They count for themselves alone, and the spot checks for all other rows.
    """
    is_shared = (answers >= 0) & (earlier_answers >= 0) & ~assessment.is_dropped
    is_reviewed = is_shared & assessment.is_reviewed
    is_spot_check = is_reviewed & (assessment.spot_checks.weights > 0)
    if not is_reviewed.any():
        return None
    has_sample = is_spot_check.sum() >= _FEWEST_SPOT_CHECKS
    weights = (is_reviewed if has_sample else is_shared).astype(np.float64)
    if has_sample:
        weights[is_spot_check] += np.sum(is_shared & ~is_reviewed) / is_spot_check.sum()

    rows = np.flatnonzero(weights)
    labels, weights = assessment.labels[rows], weights[rows]
    wrong, earlier_wrong = answers[rows] != labels, earlier_answers[rows] != labels
    difference, (low, high), _ = compare_errors(wrong, earlier_wrong, weights)
    # With no sample, unreviewed labels stand in. The wrong ones side with the version that learnt them.
    low = max(
        low
        - 2 * float(np.average(assessment.findings.scores[rows] * (wrong & ~earlier_wrong), weights=weights)),
        -1,
    )
    return VersionComparison(
        model=earlier_model,
        on="reviewed_rows" if has_sample else "mended_table",
        rows=len(rows),
        error=np.average(wrong, weights=weights),
        earlier_error=np.average(earlier_wrong, weights=weights),
        difference=difference,
        range=(low, high),
        verdict=verdict_of(low, high),
    )
