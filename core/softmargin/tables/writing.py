"""CSV that is safe to open in a spreadsheet."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softmargin.tables.series import series_of

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^(.|[+-]([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)$"  # a lone sign, or a number


def write_csv(columns: Mapping[str, Sequence[Any] | NDArray[Any] | pl.Series]) -> bytes:
    """Text that a spreadsheet would run as a formula, in the header too, gets an apostrophe before it."""
    header = _defuse(pl.Series(list(columns), dtype=pl.String))
    body = pl.DataFrame({str(at): _defuse(_series(values)) for at, values in enumerate(columns.values())})
    stream = io.BytesIO()
    header.to_frame().transpose().write_csv(stream, include_header=False)
    body.write_csv(stream, include_header=False)
    return stream.getvalue()


def _series(values: Sequence[Any] | NDArray[Any] | pl.Series) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if not isinstance(values, np.ndarray):
        return series_of(values)
    return pl.Series(values) if values.dtype.kind in "biuf" else series_of(values.tolist())


def _defuse(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells
    is_formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
    return ("'" + cells).zip_with(is_formula.fill_null(False), cells)
