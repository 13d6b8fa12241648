"""The training rows whose labels are most probably wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from softmargin.arrays import Label
from softmargin.errors import ConflictError
from softmargin.reports.report import Report


def rank_suspects(
    report: Report, classes: Sequence[Label], limit: int, offset: int = 0
) -> dict[str, list[Any]]:
    """Columns of the `limit` rows that follow the `offset` most suspect."""
    if report.scores is None or report.suggested is None or report.validation_margins is None:
        raise ConflictError("Suspects need cross-validation, and this model was trained with folds: 0.")
    scores = report.scores
    last = min(offset + limit, len(scores))
    # Sort only those that can reach the page. Ties stay in the table's order, so pages do not overlap.
    contenders = np.flatnonzero(scores >= np.partition(scores, -last)[-last])
    page = contenders[np.argsort(-scores[contenders], kind="stable")][offset:last]
    names = np.array(classes, dtype=object)
    return {
        "row": report.rows[page].tolist(),
        "label": names[report.labels[page]].tolist(),
        "suggested": names[report.suggested[page]].tolist(),
        "score": scores[page].tolist(),
        "margin": report.validation_margins[page].tolist(),
        "influence": report.influence[page].tolist(),
    }
