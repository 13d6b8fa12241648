"""A frame as a Parquet file that reads back as the very table that the frame itself gives."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from softmargin.errors import MalformedInputError
from softmargin.limits import ANY_SIZE
from softmargin.tables.frames import frame_grid
from softmargin.tables.grid import Grid

_KEY = "softmargin"


class _Notes(msgspec.Struct):
    """What Parquet's types cannot say, such as that a column of integers holds categories."""

    categorical: set[str]
    mixed: dict[str, str]


def frame_as_parquet(data: Any) -> bytes:
    grid, file = frame_grid(data, ANY_SIZE, None, {}), io.BytesIO()
    notes = msgspec.json.encode(_Notes(grid.categorical, grid.mixed), order="sorted").decode()
    grid.frame.write_parquet(file, compression="lz4", statistics=False, metadata={_KEY: notes})
    return file.getvalue()


def with_frame_notes(grid: Grid, source: bytes | Path) -> Grid:
    """The grid of a Parquet file, with the notes that `frame_as_parquet` left in it, if any."""
    text = pl.read_parquet_metadata(source).get(_KEY)
    if text is None:
        return grid
    try:
        notes = msgspec.json.decode(text, type=_Notes)
    except msgspec.DecodeError as error:
        raise MalformedInputError(f"The Parquet file's metadata {_KEY!r} is damaged: {error}.") from error
    return replace(grid, categorical=grid.categorical | notes.categorical, mixed=grid.mixed | notes.mixed)
