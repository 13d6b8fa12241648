"""Decoding the JSON of a request, with errors that say where it went wrong."""

import re
from codecs import BOM_UTF8
from typing import Any, TypeVar

import msgspec
from msgspec.json import Decoder

from core.errors import InvalidInputError, MalformedInputError, TooLargeError
from core.limits import Limits

Decoded = TypeVar("Decoded")

LARGEST_FIELD = 2**20  # of any field but the table
_ANYTHING = Decoder()


def decode_json(
    data: bytes | msgspec.Raw, decoder: Decoder[Decoded], limits: Limits, subject: str = "The body"
) -> Decoded:
    try:
        return decoder.decode(data)
    except msgspec.ValidationError as error:
        raise InvalidInputError(f"{subject} cannot be used: {str(error)[:300]}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if (text := bytes(data)).startswith(BOM_UTF8):
            return decode_json(text[len(BOM_UTF8) :], decoder, limits, subject)
        raise MalformedInputError(f"{subject} is not valid JSON: {error}.{_advice(text)}") from None
    except RecursionError:
        raise _too_deep(subject, limits) from None


def decode_field(name: str, data: bytes | msgspec.Raw, limits: Limits) -> Any:
    subject = f"The field {name[:100]!r}"
    if len(data) > LARGEST_FIELD:
        raise TooLargeError(f"{subject} is past the limit of {LARGEST_FIELD:,} bytes for a field.")
    value = decode_json(data, _ANYTHING, limits, subject)
    check_depth(value, limits, subject)
    return value


def check_depth(value: Any, limits: Limits, subject: str) -> None:
    level = [value]
    for _ in range(limits.json_depth):
        nested = [item for item in level if isinstance(item, list | dict)]
        if not nested:
            return
        level = [inner for item in nested for inner in (item.values() if isinstance(item, dict) else item)]
    raise _too_deep(subject, limits)


def _too_deep(subject: str, limits: Limits) -> InvalidInputError:
    return InvalidInputError(f"{subject} is nested past the limit of {limits.json_depth} levels of JSON.")


def _advice(text: bytes) -> str:
    has_nan = re.search(rb"[:,\[]\s*(NaN|-?Infinity)\s*[,\]}]", text)
    return " JSON has no NaN or Infinity: write null for a missing value." if has_nan else ""
