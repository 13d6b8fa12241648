"""How a parameter of an algorithm or a learner is declared."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field


class Parameter(NamedTuple):
    type: Any
    default: Any  # a list is searched; a function is given the sample


def number(**bounds: Any) -> Any:
    return Annotated[float, Field(allow_inf_nan=False, **bounds)]


def whole(**bounds: Any) -> Any:
    return Annotated[int, Field(**bounds)]


SHARE = number(gt=0, le=1)
OUTPUT = Literal["confidence", "sign"]
