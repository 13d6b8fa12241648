"""Checking a request's fields against their shape, with messages that name the field."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from softmargin.errors import InvalidInputError

Shape = TypeVar("Shape", bound=BaseModel)

MOST_FAULTS = 4


def validate(shape: type[Shape], fields: Mapping[str, Any]) -> Shape:
    refuse_unknown(fields, list(shape.model_fields))
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise InvalidInputError(describe_faults(error.errors())) from None


def refuse_unknown(fields: Mapping[str, Any], known: Sequence[str], kind: str = "field") -> None:
    for name in fields:
        if name not in known:
            if similar := get_close_matches(name[:100], known, n=1):
                advice = f"Did you mean {similar[0]!r}?"
            else:
                advice = f"The {kind}s are {', '.join(known)}." if known else "This route takes none."
            raise InvalidInputError(f"There is no {kind} {name[:100]!r}. {advice}")


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    return " ".join(map(_describe, faults[:MOST_FAULTS]))


def _describe(fault: Mapping[str, Any]) -> str:
    field = ".".join(str(step) for step in fault["loc"] if "[" not in str(step))  # not the arms of a union
    if fault["type"] == "missing":
        return f"The field {field!r} is required."
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if not field:
        return f"{message}."
    return f"The field {field!r} cannot be {repr(fault['input'])[:80]}: {message[:1].lower()}{message[1:]}."
