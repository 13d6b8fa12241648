"""A request for predictions, from its bytes to its rows."""

import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec.json import Decoder

from app.operations.served import Served
from app.wire.contents import NO_TABLE, Contents, is_json_request, unpack
from app.wire.fields import refuse_unknown, validate
from app.wire.json_body import decode_json
from app.wire.references import is_numbered
from app.wire.upload import SMALL_BYTES, Upload
from softmargin.errors import InvalidInputError
from softmargin.limits import Limits
from softmargin.tables.nesting import check_depth
from softmargin.tables.options import ReadOptions


class PredictRequest(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    model: Annotated[str, msgspec.Meta(description="NAME, NAME@VERSION or NAME@ALIAS")]
    rows: msgspec.Raw = msgspec.field(default_factory=msgspec.Raw)  # decoded once the model is known
    columns: list[str] | None = None
    scores: Annotated[bool, msgspec.Meta(description="Adds the ensemble's votes.")] = False
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None


_ARRAYS = re.compile(rb"\s*\[\s*\[")
ROWS_START = re.compile(rb'\{\s*"model":\s*"([\w.@-]+)",\s*"rows":')
ROWS_END = re.compile(rb"[\]}]\s*\]\s*\}\s*\Z")
BATCH_BYTES = 2**13

_REQUEST = Decoder(PredictRequest)
_ROWS = Decoder(list)
_UNDECODED_ROWS = Decoder(list[msgspec.Raw])


def small_json_request(upload: Upload, limits: Limits) -> PredictRequest | None:
    """The request, if the API process can read it without holding up others."""
    body = upload.body
    if not isinstance(body, bytes) or not is_json_request(upload):
        return None
    if upload.query:
        request, _ = read_request(unpack(upload, limits))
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
    as_arrays = _ARRAYS.match(request.rows) is not None
    if as_arrays and request.model != served.reference:
        check_order_is_known(request, served)
    rows = served.decode_exact_rows(request.rows, as_arrays) if request.columns in (None, names) else None
    if rows is None:
        text = bytes(request.rows)
        rows = decode_json(text, _ROWS, limits, subject)
        if text.count(b"[") + text.count(b"{") > len(rows) + 1:  # or else no cell can be nested
            check_depth(rows, limits, subject)
    limits.check_shape(len(rows), width)
    return rows


def read_request(contents: Contents) -> tuple[PredictRequest, ReadOptions]:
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
    request.decimal, request.day_first = options.decimal, options.day_first
    return request, options


def check_order_is_known(request: PredictRequest, served: Served) -> None:
    if request.columns is None and not is_numbered(request.model):
        raise InvalidInputError(
            "Arrays without `columns` need a numbered version, because retraining can change the order of "
            f"the features. Send `columns`, or ask for {served.reference}."
        )
