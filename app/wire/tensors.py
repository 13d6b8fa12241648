"""Tensors on the wire: as JSON `data`, or as bytes after the JSON in the binary extension."""

import math
import struct
from itertools import chain
from typing import Annotated, Any

import msgspec
import numpy as np

from softmargin.errors import InvalidInputError, MalformedInputError

NUMBER_TYPES = {
    "BOOL": "?",
    **{f"INT{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"UINT{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
    **{f"FP{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}
TEXT_TYPE = "BYTES"
_LENGTH = struct.Struct("<I")  # stands before each element of a binary BYTES tensor

Size = Annotated[int, msgspec.Meta(ge=0)]


class TensorParameters(msgspec.Struct):
    binary_data_size: Size | None = None


class Tensor(msgspec.Struct, omit_defaults=True):
    name: str
    shape: Annotated[list[Size], msgspec.Meta(min_length=1, max_length=2)]
    datatype: str
    data: list[Any] | None = None
    parameters: TensorParameters | None = None

    @property
    def width(self) -> int:
        return math.prod(self.shape[1:])

    @property
    def binary_size(self) -> int | None:
        return self.parameters.binary_data_size if self.parameters else None


def read_values(tensors: list[Tensor], binary: memoryview) -> list[list[Any]]:
    """The elements of each tensor, flat and in row order."""
    declared = sum(tensor.binary_size or 0 for tensor in tensors)
    if declared != len(binary):
        raise MalformedInputError(
            f"The inputs declare {declared} bytes of binary data, but {len(binary)} came."
        )
    flat = []
    for tensor in tensors:
        size = tensor.binary_size or 0
        flat.append(_read(tensor, binary[:size]))
        binary = binary[size:]
    return flat


def write_tensor(name: str, datatype: str, values: np.ndarray, *, as_binary: bool) -> tuple[Tensor, bytes]:
    """The tensor's JSON part, and its binary part."""
    shape = list(values.shape)
    if not as_binary:
        return Tensor(name, shape, datatype, values.ravel().tolist()), b""
    if datatype == TEXT_TYPE:
        data = b"".join(_LENGTH.pack(len(text)) + text for text in map(str.encode, values))
    else:
        data = values.astype(NUMBER_TYPES[datatype]).tobytes()
    return Tensor(name, shape, datatype, parameters=TensorParameters(len(data))), data


def _read(tensor: Tensor, binary: memoryview) -> list[Any]:
    if tensor.datatype != TEXT_TYPE and tensor.datatype not in NUMBER_TYPES:
        raise InvalidInputError(
            f"The input {tensor.name!r} has the datatype {tensor.datatype!r}. "
            f"Use one of {', '.join(NUMBER_TYPES)} or {TEXT_TYPE}."
        )
    count = math.prod(tensor.shape)
    try:
        values = (
            _flattened(tensor.data or []) if tensor.binary_size is None else _unpacked(tensor, binary, count)
        )
    except (ValueError, struct.error):
        raise MalformedInputError(
            f"The binary data of input {tensor.name!r} is not {tensor.datatype}."
        ) from None
    if len(values) != count:
        raise InvalidInputError(
            f"The input {tensor.name!r} has the shape {tensor.shape}, but {len(values)} values."
        )
    return values


def _flattened(data: list[Any]) -> list[Any]:
    is_nested = all(isinstance(row, list) for row in data)
    return list(chain.from_iterable(data)) if is_nested else data


def _unpacked(tensor: Tensor, binary: memoryview, count: int) -> list[Any]:
    if tensor.datatype != TEXT_TYPE:
        dtype = np.dtype(NUMBER_TYPES[tensor.datatype])
        if len(binary) != count * dtype.itemsize:
            raise MalformedInputError(
                f"The input {tensor.name!r} has {len(binary)} bytes, which do not fit {tensor.shape}."
            )
        return np.frombuffer(binary, dtype).tolist()
    texts: list[str] = []
    end = 0
    while end < len(binary) and len(texts) < count:
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(binary, end)[0]
        texts.append(str(binary[start:end], "utf-8"))
    if end != len(binary):
        raise ValueError
    return texts
