"""Versions of a model, judged on one set of labels.

A version's own validation error is against its own labels, and writing a model's guesses over those labels
lowers it without making the model any better. So every version's out-of-fold answers are set against the
labels of the first, which no model has touched.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from pydantic import Field

from softmargin.arrays import Ints, Label
from softmargin.features.classes import places_among
from softmargin.model.summary import Range, Shape, Verdict
from softmargin.reports.ranges import compare_errors
from softmargin.reports.report import Report
from softmargin.tables.table import Table


class Entrant(NamedTuple):
    model: str
    classes: list[Label]
    report: Report  # with `answers`
    rows: Ints  # for each row of the report, its number in a table that all share, or -1


class VersionError(Shape):
    model: str
    error: float
    difference: float = Field(description="This error less that of the version whose labels are used.")
    range: Range = Field(description="Where the difference lies, at 95%.")
    verdict: Verdict


class SameLabels(Shape):
    labels_of: str | None = Field(description="The first version that was trained on these rows.")
    rows: int = Field(description="Those that every listed version scored in validation.")
    versions: list[VersionError]


def judge_on_first_labels(entrants: Sequence[Entrant], rows: int) -> SameLabels:
    """`entrants` come oldest first, and the table that they share has so many `rows`."""
    answers = np.full((len(entrants), rows + 1), -1, np.int16)  # the last column takes unshared rows
    for own, (_, classes, report, places) in zip(answers, entrants, strict=True):
        assert report.answers is not None
        known = places_among(classes, entrants[0].classes)
        own[places] = np.append(np.where(known < 0, len(entrants[0].classes), known), -1)[report.answers]
    answers[:, -1] = -1
    is_shared = answers.min(axis=0, initial=0) >= 0
    if not entrants or not is_shared.any():
        return SameLabels(labels_of=None, rows=0, versions=[])

    first = entrants[0]
    judged = is_shared[first.rows]
    mistakes = answers[:, first.rows[judged]] != first.report.labels[judged]
    weights = first.report.weights[judged]
    versions = [
        VersionError(
            model=entrant.model,
            error=np.average(wrong, weights=weights),
            **compare_errors(wrong, mistakes[0], weights)._asdict(),
        )
        for entrant, wrong in zip(entrants, mistakes, strict=True)
    ]
    return SameLabels(labels_of=first.model, rows=len(weights), versions=versions)


def match_rows(table: Table, other: Table, target: str) -> Ints:
    """For each row of `table`, the row of `other` with the same cells besides its label, or -1."""
    names = [name for name in table.names if name != target and other.find(name) == name]
    if not names:
        return np.full(table.rows, -1)

    def keys(source: Table) -> pl.DataFrame:
        # A file that was saved again may have 3 where it had 3.0.
        cells = source.frame[names].cast(pl.String).select(pl.all().str.strip_suffix(".0"))
        frame = pl.DataFrame({"cells": cells.hash_rows()})
        return frame.with_columns(copy=pl.int_range(pl.len()).over("cells"))

    found = keys(table).join(keys(other).with_row_index(), ["cells", "copy"], "left", maintain_order="left")
    return found["index"].cast(pl.Int64).fill_null(-1).to_numpy()
