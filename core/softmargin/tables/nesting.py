"""The limit on how deeply JSON may nest."""

from typing import Any

from softmargin.errors import InvalidInputError
from softmargin.limits import Limits


def check_depth(value: Any, limits: Limits, subject: str) -> None:
    level = [value]
    for _ in range(limits.json_depth + 1):
        nested = [item for item in level if isinstance(item, list | dict)]
        if not nested:
            return
        level = [inner for item in nested for inner in (item.values() if isinstance(item, dict) else item)]
    raise too_deep(limits, subject)


def too_deep(limits: Limits, subject: str) -> InvalidInputError:
    return InvalidInputError(f"{subject} is nested past the limit of {limits.json_depth} levels of JSON.")
