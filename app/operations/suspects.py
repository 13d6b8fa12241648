"""The ranking of training rows by how probably their labels are wrong, as JSON or CSV."""

from functools import partial
from typing import Any, NamedTuple

from app.operations.context import Context
from app.operations.row_lists import rows_as_csv, rows_as_json
from app.operations.served import Served
from app.operations.training_rows import read_standing, read_training_rows
from app.wire.replies import Reply
from softmargin.errors import ConflictError
from softmargin.reports.suspects import (
    count_confusions,
    filter_suspects,
    rank_labellers,
    rank_suspects,
)


class Asked(NamedTuple):
    limit: int
    offset: int
    label: str | None
    min_score: float
    values: bool
    as_csv: bool


def ranked(context: Context, served: Served, asked: Asked) -> Reply:
    report, classes, findings, estimated_noise, noise_range = read_standing(context, served)
    places = filter_suspects(findings, classes, asked.label, asked.min_score)
    ranking = rank_suspects(report, findings, classes, places, asked.limit, asked.offset)
    if asked.as_csv:
        return rows_as_csv(context, served, ranking, "suspects", values=asked.values)

    has_noise_model = report.probabilities is not None
    names_in = partial(_labellers_in, context, served)
    head = {
        "estimated_noise": estimated_noise,
        "noise_range": noise_range,
        "confusions": count_confusions(findings, classes) if has_noise_model else None,
        "labellers": rank_labellers(report, findings, names_in) if has_noise_model else None,
        "total": len(places),
    }
    return rows_as_json(context, served, head, "suspects", ranking, values=asked.values)


def _labellers_in(context: Context, served: Served, rows: list[int]) -> list[Any]:
    name = served.model.summary.labeller or ""
    try:
        return read_training_rows(context.database, served, rows, [name]).values(name)
    except ConflictError:  # their names went with the table
        return [None] * len(rows)
