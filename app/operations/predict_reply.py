"""Scoring encoded rows, and the reply as JSON or CSV."""

import json
from typing import Any

import msgspec
import numpy as np

from app.operations.predict_request import PredictRequest
from app.operations.served import Served
from app.wire.replies import CSV, Reply, named_apart
from softmargin.encoded import Encoded
from softmargin.tables.table import Table
from softmargin.tables.writing import write_csv

LONGEST_HEADER = 2000

_encode_json = msgspec.json.Encoder().encode


def json_reply(served: Served, matrix: Encoded, warnings: list[str], with_scores: bool) -> Reply:
    prediction, classes = served.model.predict(matrix), served.model.classes
    answer = {
        "model": served.reference,
        "classes": classes,
        "labels": [classes[label] for label in prediction.labels.tolist()],
        "probabilities": None if prediction.probabilities is None else prediction.probabilities.tolist(),
        "warnings": warnings,
    }
    if with_scores:
        answer["scores"] = prediction.votes.tolist()
    return Reply(_encode_json(answer))


def encode_rows(served: Served, request: PredictRequest, rows: list[Any]) -> tuple[Encoded, list[str]]:
    return served.model.encoder.encode_rows(rows, request.columns, request.decimal, request.day_first)


def reply_to_rows(served: Served, request: PredictRequest, rows: list[Any]) -> Reply:
    matrix, warnings = encode_rows(served, request, rows)
    return json_reply(served, matrix, warnings, request.scores)


def csv_reply(served: Served, table: Table, matrix: Encoded, warnings: list[str], with_scores: bool) -> Reply:
    prediction, classes = served.model.predict(matrix), served.model.classes
    columns: dict[str, Any] = {"label": np.array(classes, object)[prediction.labels]}
    if prediction.probabilities is not None:
        columns |= zip([f"probability_{label}" for label in classes], prediction.probabilities.T, strict=True)
    if with_scores:
        columns |= zip([f"score_{label}" for label in classes], prediction.votes.T, strict=True)
    if id_column := table.find(served.model.id_column):
        columns = {named_apart([id_column], columns)[0]: table.values(id_column)} | columns

    # CSV has no place for these two.
    headers = [("softmargin-model", served.reference)]
    if warnings:
        headers.append(("softmargin-warnings", _as_header(warnings)))
    return Reply(write_csv(columns), CSV, headers=tuple(headers))


def _as_header(warnings: list[str]) -> str:
    """A JSON list in ASCII, cut to a length that proxies accept."""
    shown = warnings[:20]
    while len(text := json.dumps(shown)) > LONGEST_HEADER:
        shown.pop()
    return text
