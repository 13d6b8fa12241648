"""A request for predictions, from its bytes to its reply. The API and its helpers run the same code."""

import json
import re
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.json import Decoder

from app.helpers import Context
from app.intake.contents import NO_TABLE, Contents, is_json_request, unpack
from app.intake.fields import refuse_unknown, validate
from app.intake.json_body import decode_json
from app.intake.upload import SMALL_BYTES, Upload, beginning
from app.serving.references import is_numbered
from app.serving.served import Served
from app.web.replies import CSV, Reply, named_apart
from core.arrays import Matrix
from core.errors import InvalidInputError
from core.limits import Limits
from core.tables.options import ReadOptions
from core.tables.table import Table
from core.tables.writing import write_csv


class PredictRequest(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    model: Annotated[str, msgspec.Meta(description="NAME, NAME@VERSION or NAME@ALIAS")]
    rows: msgspec.Raw = msgspec.field(default_factory=msgspec.Raw)  # decoded once the model is known
    columns: list[str] | None = None
    scores: Annotated[bool, msgspec.Meta(description="Adds the ensemble's votes.")] = False


ARRAYS = re.compile(rb"\s*\[\s*\[")
ROWS_START = re.compile(rb'\{\s*"model":\s*"([\w.@-]+)",\s*"rows":')
ROWS_END = re.compile(rb"[\]}]\s*\]\s*\}\s*\Z")
BATCH_BYTES = 2**13
LONGEST_HEADER = 2000

_REQUEST = Decoder(PredictRequest)
_ROWS = Decoder(list)
_UNDECODED_ROWS = Decoder(list[msgspec.Raw])
_encode_json = msgspec.json.Encoder().encode


def small_json_request(upload: Upload, limits: Limits) -> PredictRequest | None:
    """The request, if the API process can read it without holding up others."""
    body = upload.body
    if not isinstance(body, bytes) or not is_json_request(upload):
        return None
    if upload.query:
        request, _ = _read_request(unpack(upload, limits))
    elif len(body) > BATCH_BYTES and (start := ROWS_START.match(body)) and ROWS_END.search(body[-16:]):
        # Scanning for the end of the rows is a sixth of a batch's time, and in the usual request it is known.
        request = PredictRequest(start[1].decode(), msgspec.Raw(body[start.end() : body.rindex(b"}")]))
    else:
        request = decode_json(body, _REQUEST, limits)
    return request if request.rows else None


def decode_rows(request: PredictRequest, served: Served, limits: Limits) -> list[Any]:
    names, subject = served.model.encoder.names, "The field 'rows'"
    width = len(request.columns or names)
    if len(request.rows) > SMALL_BYTES:  # count them before they cost memory
        limits.check_shape(len(decode_json(request.rows, _UNDECODED_ROWS, limits, subject)), width)
    as_arrays = ARRAYS.match(request.rows) is not None
    if as_arrays and request.model != served.reference:
        _check_order_is_known(request, served)
    rows = served.decode_exact_rows(request.rows, as_arrays) if request.columns in (None, names) else None
    if rows is None:
        rows = decode_json(request.rows, _ROWS, limits, subject)
    limits.check_shape(len(rows), width)
    return rows


def json_reply(served: Served, matrix: Matrix, warnings: list[str], with_scores: bool) -> Reply:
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


def model_asked_for(context: Context, upload: Upload) -> str:
    return _read_request(unpack(upload, context.settings.limits))[0].model


def predict_upload(context: Context, served: Served, upload: Upload, as_csv: bool) -> tuple[Reply, int]:
    """The reply to a request of any form and size, and its number of rows."""
    limits, encoder = context.settings.limits, served.model.encoder
    contents = unpack(upload, limits)
    request, options = _read_request(contents)
    if request.rows and not as_csv:
        matrix, warnings = encoder.encode_rows(decode_rows(request, served, limits), request.columns)
        return json_reply(served, matrix, warnings, request.scores), len(matrix)

    if ARRAYS.match(request.rows or beginning(contents.file or b"")):
        _check_order_is_known(request, served)
    table = contents.table(options, limits, expected=encoder.names)
    matrix, warnings = encoder.encode(table)
    if as_csv:
        return _csv_reply(served, table, matrix, warnings, request.scores), len(matrix)
    return json_reply(served, matrix, warnings, request.scores), len(matrix)


def _read_request(contents: Contents) -> tuple[PredictRequest, ReadOptions]:
    fields = dict(contents.fields)
    refuse_unknown(fields, ["model", "scores", *ReadOptions.model_fields])
    options = validate(
        ReadOptions, {name: fields.pop(name) for name in ReadOptions.model_fields if name in fields}
    )
    if "model" not in fields:
        raise InvalidInputError(
            "The field 'model' is required. With a file as the body, write /predict?model=NAME."
        )
    if contents.file is None:
        raise InvalidInputError(NO_TABLE)
    try:
        request = msgspec.convert(fields, PredictRequest, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidInputError(f"The request cannot be used: {error}.") from None
    request.rows, request.columns = contents.rows or msgspec.Raw(), contents.columns
    return request, options


def _check_order_is_known(request: PredictRequest, served: Served) -> None:
    if request.columns is None and not is_numbered(request.model):
        raise InvalidInputError(
            "Arrays without `columns` need a numbered version, because retraining can change the order of "
            f"the features. Send `columns`, or ask for {served.reference}."
        )


def _csv_reply(served: Served, table: Table, matrix: Matrix, warnings: list[str], with_scores: bool) -> Reply:
    model = served.model
    prediction = model.predict(matrix)
    columns: dict[str, Any] = {"label": np.array(model.classes, object)[prediction.labels]}
    for kind, values in (
        ("probability", prediction.probabilities),
        ("score", prediction.votes if with_scores else None),
    ):
        if values is not None:
            columns |= {
                f"{kind}_{label}": column for label, column in zip(model.classes, values.T, strict=True)
            }
    if id_column := table.find(model.id_column):
        columns = {named_apart([id_column], columns)[0]: table.values(id_column)} | columns

    # CSV has no place for these two.
    headers = [("softmargin-model", served.reference)]
    if warnings:
        headers.append(("softmargin-warnings", _as_header(warnings)))
    return Reply(write_csv(columns), CSV, headers=tuple(headers))


def _as_header(warnings: list[str]) -> str:
    """A JSON list in ASCII, cut to a length that proxies accept."""
    text = json.dumps([warning[:150] for warning in warnings[:1]])
    for count in range(1, len(warnings) + 1):
        if len(longer := json.dumps(warnings[:count])) > LONGEST_HEADER:
            break
        text = longer
    return text.replace("\x7f", "\\u007f")
