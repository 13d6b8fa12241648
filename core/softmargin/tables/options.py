"""What a user can say about a file when its content does not settle it."""

from typing import Literal

from pydantic import BaseModel, Field


class ReadOptions(BaseModel):
    header: bool | None = Field(
        default=None,
        description="Whether a row names the columns. Without one they are column_1, column_2, …",
    )
    encoding: str | None = Field(
        default=None, description="Needed for text that is not UTF-8, UTF-16 or Windows-1252."
    )
    sheet: str | None = Field(default=None, description="A workbook's sheet: its name, or its number from 1.")
    separator: Literal[",", ";", "\t", "|", " "] | None = Field(
        default=None, description="What stands between the fields of a text file."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark, for numbers such as 1,234 that can be read both ways."
    )
    day_first: bool | None = Field(
        default=None, description="Whether 01/02/2024 is in February, where no other date shows it."
    )
