"""A model's figures on a labelled table, and its paired comparison with another model."""

import numpy as np
from pydantic import Field

from softmargin.arrays import Ints
from softmargin.errors import InvalidInputError
from softmargin.features.classes import Threshold, places_among
from softmargin.features.labels import encode_labels
from softmargin.features.relations import periods_of, read_entities, read_times
from softmargin.model.model import Model
from softmargin.model.summary import Metrics, Range, Shape, Split
from softmargin.reports.metrics import measure_held_out
from softmargin.reports.ranges import Verdict, compare_errors
from softmargin.tables.cells import quote_some
from softmargin.tables.names import require_names
from softmargin.tables.table import Table


class Comparison(Shape):
    model: str | None = Field(default=None, description="The other model, in a service.")
    error: float = Field(description="The other model's.")
    difference: float = Field(description="This model's error less the other's.")
    range: Range = Field(description="Holds the difference on new rows at 95%.")
    verdict: Verdict = Field(description="Of this model. It is `unclear` if the range holds 0.")


class Evaluation(Metrics):
    split: Split = Field(description="What the ranges count: rows, or a column's entities or periods.")
    comparison: Comparison | None
    warnings: list[str]


def evaluate(
    model: Model,
    table: Table,
    *,
    target: str | None = None,
    group: str | None = None,
    threshold: Threshold | None = None,
    against: Model | None = None,
) -> Evaluation:
    """`threshold` is for `model` alone. The model that it is set `against` answers as it does by default."""
    rows, labels, unlabelled = encode_labels(table, target or model.target, model.classes)
    encoded, warnings = model.encoder.encode(table, rows)
    prediction, weights = model.predict(encoded, threshold=threshold), np.ones(len(rows))
    split, groups = _related_rows(model, table, rows, group)
    comparison = None
    if against is not None:
        encoded, other_warnings = against.encoder.encode(table, rows)
        warnings += other_warnings
        other_wrong = _class_places(against, model)[against.predict(encoded).labels] != labels
        paired = compare_errors(prediction.labels != labels, other_wrong, weights, groups)
        comparison = Comparison(error=other_wrong.mean(), **paired._asdict())
    metrics = measure_held_out(prediction, labels, weights, model.classes, groups)
    warnings = list(dict.fromkeys(warnings + unlabelled))
    return Evaluation(**dict(metrics), split=split, comparison=comparison, warnings=warnings)


def _related_rows(model: Model, table: Table, rows: Ints, group: str | None) -> tuple[Split, Ints | None]:
    """By `group`, or else as in the model's validation, if the table has that column."""
    split = model.summary.split
    if group is not None:
        split = Split(by="group", column=require_names([group], table.names, "`group`")[0])
    if split and (name := table.find(split.column)) and table.column(name).missing < table.rows:
        if split.by == "group":
            return split, read_entities(table, name, rows)
        if table.column(name).type in ("date", "number"):
            periods = periods_of(read_times(table, name, rows))
            if periods.any():
                return split, periods
    return Split(by="random"), None


def _class_places(other: Model, model: Model) -> Ints:
    """For each class of the other model, its place among this one's, or -1."""
    places = places_among(other.classes, model.classes)
    if (places < 0).all():
        raise InvalidInputError(
            f"The two models cannot be compared: one answers {quote_some(model.classes)}, "
            f"and the other {quote_some(other.classes)}."
        )
    return places
