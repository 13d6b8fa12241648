"""An inference request as rows for the one encoder, and the one scorer's answer as tensors."""

import json
import zlib
from typing import Any, Self

import msgspec
import numpy as np

from app.operations.context import Context
from app.operations.served import Served
from app.wire.json_body import decode_json
from app.wire.replies import BINARY, Reply
from app.wire.tensors import TEXT_TYPE, Tensor, read_values, write_tensor
from app.wire.upload import SMALL_BYTES, Headers, Upload, too_large
from softmargin.encoded import Encoded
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


class InferenceRequest(msgspec.Struct):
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

    def is_large(self, body: bytes) -> bool:
        """Whether it is too much to decode in the API process, given that binary data is dense."""
        return self.json_length is not None and len(body) > SMALL_BYTES // 4


class Inference(msgspec.Struct):
    reply: Reply
    rows: int
    by_position: bool  # the input was one bare tensor, so its columns were taken in the model's order


_REQUEST = msgspec.json.Decoder(InferenceRequest)


def infer(served: Served, upload: Upload, framing: Framing, limits: Limits) -> Inference:
    body = _inflated(upload.read(), limits) if framing.compressed else upload.read()
    json_length = len(body) if framing.json_length is None else framing.json_length
    if json_length > len(body):
        raise MalformedInputError(f"Inference-Header-Content-Length is past the body's {len(body)} bytes.")
    text = nulls_for_non_finite(body[:json_length])  # tritonclient writes a bare NaN
    request = decode_json(text, _REQUEST, limits)
    rows, columns = _rows(request.inputs, memoryview(body)[json_length:], served.model, limits)
    matrix, warnings = served.model.encoder.encode_rows(rows, columns)
    return Inference(_reply(served, request, matrix, warnings), len(rows), by_position=columns is None)


def infer_in_helper(context: Context, served: Served, upload: Upload, framing: Framing) -> Inference:
    return infer(served, upload, framing, context.settings.limits)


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
            if size > limits.bytes:
                raise too_large(limits.bytes)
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
        return [values[start : start + len(names)] for start in range(0, len(values), len(names))], None

    for tensor in inputs:
        if tensor.width != 1 or tensor.shape[0] != count:
            raise InvalidInputError(
                f"The input {tensor.name!r} has the shape {tensor.shape}. "
                f"Each named input needs [{count}] or [{count}, 1]."
            )
    return list(zip(*read_values(inputs, binary), strict=True)), [tensor.name for tensor in inputs]


def _reply(served: Served, request: InferenceRequest, matrix: Encoded, warnings: list[str]) -> Reply:
    model, types = served.model, output_types(served.model)
    prediction = model.predict(matrix)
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
