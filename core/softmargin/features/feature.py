"""A model's schema: for each input column, everything needed to read it as it was read in training."""

from typing import Annotated, ClassVar, Literal, TypeAlias

import msgspec

from softmargin.tables.notation import Notation

DatePart: TypeAlias = Literal["time", "month", "day", "weekday", "hour"]
Offset: TypeAlias = Annotated[float, msgspec.Meta(ge=-3.5e38, le=3.5e38)]
Moment: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e15, le=1e15)]  # seconds since 1970


class _Feature(msgspec.Struct, frozen=True, tag_field="type", omit_defaults=True, forbid_unknown_fields=True):
    name: str


class Number(_Feature, frozen=True, tag="number"):
    type: ClassVar[Literal["number"]] = "number"

    notation: Notation = Notation(thousands=",")
    offset: Offset = 0.0  # subtracted first, so that single precision keeps small steps between large values
    lenient: bool = False  # training met stray words here, so they are missing values and not errors


class Date(_Feature, frozen=True, tag="date"):
    type: ClassVar[Literal["date"]] = "date"

    parts: Annotated[tuple[DatePart, ...], msgspec.Meta(min_length=1, max_length=5)]
    notation: Notation = Notation()
    offset: Moment = 0.0
    lenient: bool = False


class Category(_Feature, frozen=True, tag="category"):
    type: ClassVar[Literal["category"]] = "category"

    # The most frequent first. A category's code is its position, which single precision must hold exactly.
    categories: Annotated[tuple[str, ...], msgspec.Meta(min_length=1, max_length=2**24)]
    notation: Notation | None = None  # set if the categories are numbers, so that 1,5 is 1.5


Feature: TypeAlias = Number | Date | Category
