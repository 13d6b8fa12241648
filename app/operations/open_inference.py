"""A request of the Open Inference Protocol: its tensors as a batch, and a result as tensors."""

import json
import zlib
from typing import Any, Self

import msgspec
import numpy as np

from app.operations.batch import RowBatch
from app.operations.scoring import DEFAULT_OPTIONS, Result, ScoringOptions
from app.operations.served import Served
from app.wire.json_body import decode_json
from app.wire.replies import BINARY, Reply
from app.wire.tensors import TEXT_TYPE, Tensor, read_values, write_tensor
from app.wire.upload import Headers, Upload
from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits
from softmargin.model.model import Model
from softmargin.tables.json_rows import nulls_for_non_finite

JSON_LENGTH = "inference-header-content-length"


class OutputParameters(msgspec.Struct):
    binary_data: bool | None = None


class Output(msgspec.Struct):
    name: str
    parameters: OutputParameters | None = None


class RequestParameters(msgspec.Struct):
    binary_data_output: bool = False


class InferBody(msgspec.Struct):
    inputs: list[Tensor]
    id: str | None = None
    outputs: list[Output] | None = None
    parameters: RequestParameters | None = None


class Framing(msgspec.Struct):
    """What the headers say of the body. Clients give no Content-Type, or a wrong one."""

    json_length: int | None
    compressed: bool

    @classmethod
    def of(cls, headers: Headers) -> Self:
        length = headers.get(JSON_LENGTH.encode())
        if length is not None and not (length.isdigit() and len(length) < 20):
            raise MalformedInputError("Inference-Header-Content-Length must be a number of bytes.")
        compressed = headers.get(b"content-encoding", b"identity") != b"identity"
        return cls(None if length is None else int(length), compressed)


_BODY = msgspec.json.Decoder(InferBody)


class InferRequest(msgspec.Struct, gc=False):
    model: str
    body: InferBody
    binary: memoryview
    nbytes: int
    options: ScoringOptions

    def read(self, served: Served, limits: Limits) -> RowBatch:
        rows, columns = _rows(self.body.inputs, self.binary, served.model, limits)
        return RowBatch(rows, columns, columns is None, self.nbytes)

    def write(self, result: Result) -> Reply:
        return _reply(result, self.body)


def decode_request(upload: Upload, limits: Limits, model: str, framing: Framing) -> InferRequest:
    sent = _inflated(upload.read(), limits) if framing.compressed else upload.read()
    json_length = len(sent) if framing.json_length is None else framing.json_length
    if json_length > len(sent):
        raise MalformedInputError(f"Inference-Header-Content-Length is past the body's {len(sent)} bytes.")
    try:
        body = decode_json(sent[:json_length], _BODY, limits)
    except MalformedInputError:  # tritonclient writes a bare NaN
        body = decode_json(nulls_for_non_finite(sent[:json_length]), _BODY, limits)
    return InferRequest(model, body, memoryview(sent)[json_length:], len(sent), DEFAULT_OPTIONS)


def output_types(model: Model) -> dict[str, str]:
    label = {bool: "BOOL", int: "INT64", float: "FP64", str: TEXT_TYPE}[type(model.classes[0])]
    return {"predict": label} | ({"predict_proba": "FP64"} if model.scorer.link else {})


def _inflated(body: bytes, limits: Limits) -> bytes:
    """Measures the content first and keeps none of it, so that a bomb costs no memory."""
    either_wrapper = 32 + zlib.MAX_WBITS  # gzip or deflate
    stream, size = zlib.decompressobj(either_wrapper), 0
    try:
        for start in range(0, len(body), 4096):
            size += len(stream.decompress(body[start : start + 4096]))
            limits.check_bytes(size)
        return zlib.decompress(body, either_wrapper)
    except zlib.error as error:
        raise MalformedInputError(
            f"The body is not gzip or deflate, as Content-Encoding says: {error}."
        ) from None


def _rows(
    inputs: list[Tensor], binary: memoryview, model: Model, limits: Limits
) -> tuple[list[Any], list[str] | None]:
    """The rows, and the names of their columns unless the input is one bare tensor."""
    if not inputs:
        raise InvalidInputError("The request has no inputs.")
    first, names = inputs[0], model.encoder.names
    count = first.shape[0]
    limits.check_shape(count, sum(tensor.width for tensor in inputs))
    if len(inputs) == 1 and (first.width != 1 or first.name not in names):
        if first.width != len(names):
            raise InvalidInputError(
                f"The input {first.name!r} has the shape {first.shape}, and the model needs "
                f"[n, {len(names)}], or one named input for each feature."
            )
        [values] = read_values(inputs, binary)
        return list(zip(*[iter(values)] * len(names), strict=True)), None

    for tensor in inputs:
        if tensor.width != 1 or tensor.shape[0] != count:
            raise InvalidInputError(
                f"The input {tensor.name!r} has the shape {tensor.shape}. "
                f"Each named input needs [{count}] or [{count}, 1]."
            )
    return list(zip(*read_values(inputs, binary), strict=True)), [tensor.name for tensor in inputs]


def _reply(result: Result, request: InferBody) -> Reply:
    served, prediction, warnings = result.served, result.prediction, result.warnings
    model, types = served.model, output_types(served.model)
    values: dict[str, Any] = {
        "predict": np.array(model.classes, object)[prediction.labels],
        "predict_proba": prediction.probabilities,
    }
    all_binary = bool(request.parameters and request.parameters.binary_data_output)
    written = []
    for output in {item.name: item for item in request.outputs or map(Output, types)}.values():
        if output.name not in types:
            raise InvalidInputError(
                f"{served.reference} has no output {output.name!r}, only {' and '.join(types)}."
            )
        choice = output.parameters.binary_data if output.parameters else None
        as_binary = all_binary if choice is None else choice
        written.append(
            write_tensor(output.name, types[output.name], values[output.name], as_binary=as_binary)
        )

    tensors, binaries = zip(*written, strict=True)
    # A parameter must be a scalar, so lists go as JSON text.
    parameters = {"classes": json.dumps(model.classes)} | (
        {"warnings": json.dumps(warnings)} if warnings else {}
    )
    answer = {"model_name": served.name, "model_version": str(served.version), "id": request.id or ""}
    head = msgspec.json.encode(answer | {"parameters": parameters, "outputs": tensors})
    if all(tensor.binary_size is None for tensor in tensors):
        return Reply(head)
    return Reply(b"".join([head, *binaries]), BINARY, headers=((JSON_LENGTH, str(len(head))),))
