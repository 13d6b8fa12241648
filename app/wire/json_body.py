"""Decoding the JSON of a request, with errors that say where it went wrong."""

import re
from codecs import BOM_UTF8
from typing import Any, TypeVar

import msgspec
from msgspec.json import Decoder

from softmargin.errors import InvalidInputError, MalformedInputError, TooLargeError
from softmargin.limits import Limits
from softmargin.tables.nesting import check_depth, too_deep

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
        raise too_deep(limits, subject) from None


def decode_field(name: str, data: bytes | msgspec.Raw, limits: Limits) -> Any:
    subject = f"The field {name[:100]!r}"
    if len(data) > LARGEST_FIELD:
        raise TooLargeError(f"{subject} is past the limit of {LARGEST_FIELD:,} bytes for a field.")
    value = decode_json(data, _ANYTHING, limits, subject)
    check_depth(value, limits, subject)
    return value


def _advice(text: bytes) -> str:
    has_nan = re.search(rb"[:,\[]\s*(NaN|-?Infinity)\s*[,\]}]", text)
    return " JSON has no NaN or Infinity: write null for a missing value." if has_nan else ""
