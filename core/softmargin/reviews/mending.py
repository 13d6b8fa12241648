"""A table with its reviews written in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from softmargin.features.classes import find_classes
from softmargin.features.labels import read_labels
from softmargin.limits import ANY_SIZE
from softmargin.reviews.record import Review
from softmargin.tables.table import Table


def write_reviews(table: Table, target: str, reviews: Sequence[Review]) -> Table:
    """A correction is spelt as the table spells that class. A dropped row keeps its place, unlabelled."""
    given = read_labels(table, target, ANY_SIZE)[0]
    labels = list({review.label for review in reviews if review.label is not None})
    places = dict(zip(labels, find_classes(labels, given.classes), strict=True))
    examples = given.first_rows()
    sources = np.arange(table.rows, dtype=np.float64)  # the row whose cell each row takes
    for review in reviews:
        if review.label is None:
            sources[review.row] = np.nan
        elif (place := places[review.label]) not in (None, given.indices[review.row]):
            sources[review.row] = examples[place]
    cells = table.cells(target).gather(pl.Series(sources, nan_to_null=True).cast(pl.Int64))
    return replace(
        table, frame=table.frame.clone().replace_column(table.names.index(target), cells.alias(target))
    )


def mended_frame(table: Table, target: str, reviews: Sequence[Review]) -> pl.DataFrame:
    """The user's own cells with only the reviewed labels changed, and without the dropped rows."""
    kept = np.ones(table.rows, bool)
    kept[[review.row for review in reviews if review.label is None]] = False
    return write_reviews(table, target, reviews).frame.filter(kept)
