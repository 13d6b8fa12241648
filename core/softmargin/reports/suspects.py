"""The training rows whose labels are most probably wrong, and what they have in common."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints, Label
from softmargin.errors import ConflictError
from softmargin.features.classes import place_of
from softmargin.noise.model import chances_of_error
from softmargin.reports.report import Report

_MOST_CONFUSIONS = 50


class Findings(NamedTuple):
    """What is believed of each row of a report."""

    labels: Ints
    scores: Floats  # the chance that the label is wrong
    suggested: Ints  # the most probable true class
    reviewed: NDArray[np.bool_] | None = None  # these are no longer suspects

    @classmethod
    def of(cls, report: Report) -> Self:
        """As training left them."""
        if report.scores is None or report.suggested is None:
            raise ConflictError("Suspects need cross-validation, and this model was trained with `folds: 0`.")
        return cls(report.labels, report.scores, report.suggested)

    @classmethod
    def from_posterior(
        cls, posterior: Floats32, labels: Ints, reviewed: NDArray[np.bool_] | None = None
    ) -> Self:
        return cls(
            labels, chances_of_error(posterior, labels), posterior.argmax(axis=1).astype(np.int32), reviewed
        )

    def open_rows(self) -> Ints:
        return np.arange(len(self.labels)) if self.reviewed is None else np.flatnonzero(~self.reviewed)


def filter_suspects(
    findings: Findings, classes: Sequence[Label], label: Label | None = None, min_score: float = 0
) -> Ints:
    """The places of the rows that are not yet reviewed, have this label, and score at least so much."""
    places = findings.open_rows()
    if label is not None:
        places = places[findings.labels[places] == place_of(label, list(classes), "`label`")]
    return places[findings.scores[places] >= min_score]


def rank_suspects(
    report: Report, findings: Findings, classes: Sequence[Label], places: Ints, limit: int, offset: int = 0
) -> dict[str, list[Any]]:
    """Of the rows at these places, columns of the `limit` that follow the `offset` most suspect."""
    assert report.validation_margins is not None
    scores = findings.scores[places]
    last = min(offset + limit, len(scores))
    # Sort only those that can reach the page. Ties stay in the table's order, so pages do not overlap.
    contenders = np.flatnonzero(scores >= (np.partition(scores, -last)[-last] if last else np.inf))
    page = places[contenders[np.argsort(-scores[contenders], kind="stable")][offset:last]]
    names = np.array(classes, dtype=object)
    return {
        "row": report.rows[page].tolist(),
        "label": names[findings.labels[page]].tolist(),
        "suggested": names[findings.suggested[page]].tolist(),
        "score": findings.scores[page].tolist(),
        "margin": report.validation_margins[page].tolist(),
        "influence": report.influence[page].tolist(),
    }


def count_confusions(findings: Findings, classes: Sequence[Label]) -> list[dict[str, Any]]:
    """How many rows have each label while another class is suggested, the commonest pairs first."""
    places = findings.open_rows()
    places = places[findings.labels[places] != findings.suggested[places]]
    pairs = findings.labels[places].astype(np.int64) * len(classes) + findings.suggested[places]
    pairs, counts = np.unique(pairs, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CONFUSIONS]
    return [
        {"label": classes[pair // len(classes)], "suggested": classes[pair % len(classes)], "rows": rows}
        for pair, rows in zip(pairs[commonest].tolist(), counts[commonest].tolist(), strict=True)
    ]


def rank_labellers(
    report: Report, findings: Findings, names_in: Callable[[list[int]], list[Any]]
) -> list[dict[str, Any]]:
    """Each labeller's share of wrong labels, the largest first.

    Names are the table's cells, which a report does not keep: `names_in` reads them from these rows.
    """
    if report.labellers is None:
        return []
    _, firsts, places, counts = np.unique(
        report.labellers, return_index=True, return_inverse=True, return_counts=True
    )
    shares = np.bincount(places, findings.scores) / counts
    order = np.argsort(-shares, kind="stable")
    names = names_in(report.rows[firsts[order]].tolist())
    return [
        {"name": name, "rows": rows, "estimated_noise": share}
        for name, rows, share in zip(names, counts[order].tolist(), shares[order].tolist(), strict=True)
    ]
