"""The formats of a reply from /predict: JSON and CSV."""

import json
from typing import Any

import msgspec
import numpy as np

from app.operations.scoring import Result
from app.wire.replies import CSV, Reply
from softmargin.errors import InvalidInputError
from softmargin.tables.cells import quote
from softmargin.tables.names import named_apart
from softmargin.tables.writing import write_csv

LONGEST_HEADER = 2000

_encode_json = msgspec.json.Encoder().encode


def json_reply(result: Result, pass_through: list[str], *, with_votes: bool, with_ids: bool) -> Reply:
    prediction, classes = result.prediction, result.served.model.classes
    labels = [classes[label] for label in prediction.labels.tolist()]
    answer = {
        "model": result.served.reference,
        "classes": classes,
        "labels": labels,
        "probabilities": None if prediction.probabilities is None else prediction.probabilities.tolist(),
        "warnings": result.warnings,
    }
    if (lines := result.batch.lines()) is not None:
        answer["line"] = lines
    if with_ids:
        answer["ids"] = next(iter(_ids(result).values()), None)
    if pass_through:
        answer["passed_through"] = _passed_through(result, pass_through)
    if with_votes:
        answer["scores"] = prediction.votes.tolist()
    if result.explanations:
        answer["explanations"] = list(result.explanations.records(labels))
    return Reply(_encode_json(answer))


def csv_reply(result: Result, pass_through: list[str], *, with_votes: bool) -> Reply:
    model, prediction = result.served.model, result.prediction
    classes = model.classes
    columns: dict[str, Any] = {"label": np.array(classes, object)[prediction.labels]}
    if prediction.probabilities is not None:
        columns |= zip([f"probability_{label}" for label in classes], prediction.probabilities.T, strict=True)
    if with_votes:
        columns |= zip([f"score_{label}" for label in classes], prediction.votes.T, strict=True)
    if result.explanations:
        columns |= result.explanations.columns()
    if (lines := result.batch.lines()) is not None:
        columns["line"] = lines
    theirs = _ids(result) | _passed_through(result, pass_through)
    columns = dict(zip(named_apart(theirs, columns), theirs.values(), strict=True)) | columns

    # CSV has no place for these two.
    headers = [("softmargin-model", result.served.reference)]
    if result.warnings:
        headers.append(("softmargin-warnings", _as_header(result.warnings)))
    return Reply(write_csv(columns), CSV, headers=tuple(headers))


def _ids(result: Result) -> dict[str, list[Any]]:
    id_column = result.served.model.id_column
    return result.batch.column(id_column) if id_column else {}


def _passed_through(result: Result, names: list[str]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    for name in dict.fromkeys(names):
        found = result.batch.column(name)
        if not found and result.batch.size:
            raise InvalidInputError(f"There is no column {quote(name)} for `pass_through`.")
        columns |= found or {name: []}
    return columns


def _as_header(warnings: list[str]) -> str:
    """A JSON list in ASCII, cut to a length that proxies accept."""
    shown = warnings[:20]
    while len(text := json.dumps(shown)) > LONGEST_HEADER:
        shown.pop()
    return text
