"""What each format's reader hands on: named columns of cells, before any type is inferred."""

from dataclasses import dataclass, field

import polars as pl

from softmargin.arrays import Ints
from softmargin.tables.number_styles import NumberStyle


@dataclass(frozen=True)
class Grid:
    frame: pl.DataFrame  # numbers, booleans, dates and text only
    warnings: list[str]
    typed: bool  # whether the format tells 7 from "7"
    separator: str | None = None
    mixed: dict[str, str] = field(default_factory=dict)
    by_position: bool = False
    categorical: set[str] = field(default_factory=set)  # columns that the format declares so
    texts: set[str] = field(default_factory=set)  # in a sheet, the columns whose cells are all typed as text
    lines: Ints | None = None
    skipped: bool = False
    styles: dict[str, NumberStyle] = field(default_factory=dict)

    def is_typed_as_text(self, name: str) -> bool:
        return name not in self.mixed if self.typed else name in self.texts


def describe_row(row: int, lines: Ints | None) -> str:
    return f"row {row}" if lines is None else f"row {row} (line {lines[row]})"


def columns_of(frame: pl.DataFrame) -> dict[str, pl.Series]:
    """Each column without its name, which polars would take for a pattern if it is like `^x$` or `*`."""
    return {cells.name: cells.alias("") for cells in frame}


def take_rows(frame: pl.DataFrame, rows: Ints) -> pl.DataFrame:
    return pl.DataFrame({name: cells.gather(rows) for name, cells in columns_of(frame).items()})


def divide(cells: pl.Series, divisor: float) -> pl.Series:
    """Polars would multiply by the inverse, and make a minute 60.00000000000001 seconds."""
    return pl.Series(cells.to_numpy() / divisor, nan_to_null=True)


def strip_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """Takes the spaces from around each text, and makes an empty one null."""
    columns = columns_of(frame).items()
    return pl.DataFrame(
        {name: _strip(cells) if cells.dtype == pl.String else cells for name, cells in columns}
    )


def _strip(cells: pl.Series) -> pl.Series:
    stripped = cells.str.strip_chars()
    is_empty = stripped.str.len_bytes().eq_missing(0)
    return stripped.set(is_empty, None) if is_empty.any() else stripped
