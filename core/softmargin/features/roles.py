"""What a training request says about the table's columns."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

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
    class_weight: Literal["balanced"] | dict[str, ClassWeight] | None = Field(
        default=None, description="`balanced`, or weights by class. A class not listed has weight 1."
    )
