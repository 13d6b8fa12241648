"""What a training request says about the table's columns."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from softmargin.features.classes import ThresholdField

MAX_WEIGHT = 1e12  # sums of weights, and of their squares, stay finite in single precision

ClassWeight = Annotated[float, Field(gt=0, le=MAX_WEIGHT)]


class Roles(BaseModel):
    model_config = ConfigDict(extra="forbid")

    target: str = Field(description="The column of labels.")
    ignore: list[str] = Field(default=[], description="Columns to leave out.")
    keep: list[str] = Field(default=[], description="Columns to use although they look like ids.")
    categorical: list[str] = Field(default=[], description="Columns to treat as categories.")
    id_column: str | None = Field(
        default=None, description="Names the rows in suspects and CSV predictions. Inferred if omitted."
    )
    weight: str | None = Field(default=None, description="A column of row weights.")
    labeller: str | None = Field(
        default=None,
        description="A column that says who or what gave each label. It is no feature. Inferred from a name "
        "such as `annotator` if omitted.",
    )
    class_weight: Literal["balanced"] | dict[str, ClassWeight] | None = Field(
        default=None,
        description="`balanced`, or weights by class, where one not listed has 1. "
        "They move the answers, and not the probabilities.",
    )
    threshold: ThresholdField = None
    group: str | None = Field(
        default=None, description="A column that names each row's entity, whose rows then share a fold."
    )
    time: str | None = Field(
        default=None, description="A date or number column. Validation scores later rows by earlier ones."
    )
    split: Literal["auto", "random"] = Field(
        default="auto",
        description="`auto` looks for a `group` or `time` column. `random` expects new rows like these.",
    )
