"""What each format's reader hands on: named columns of cells, before any type is inferred."""

from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True)
class Grid:
    frame: pl.DataFrame  # numbers, booleans, dates and text only
    warnings: list[str]
    typed: bool  # whether the format tells 7 from "7"
    separator: str | None = None
    mixed: dict[str, str] = field(default_factory=dict)


def strip_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """Takes the spaces from around each text, and makes an empty one null."""
    return pl.DataFrame([_strip(cells) if cells.dtype == pl.String else cells for cells in frame])


def _strip(cells: pl.Series) -> pl.Series:
    stripped = cells.str.strip_chars()
    is_empty = stripped.eq_missing("")
    return stripped.set(is_empty, None) if is_empty.any() else stripped
