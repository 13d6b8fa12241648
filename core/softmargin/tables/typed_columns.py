"""Columns of any polars type as what a table holds: numbers, booleans, dates, durations and text."""

import re

import polars as pl

from softmargin.tables.grid import divide

_PERIOD_UNITS = {"Y": "Y", "A": "Y", "Q": "3M", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "s": "s"}


def plain_cells(cells: pl.Series) -> pl.Series:
    """Times of day become seconds, and nested values become JSON text."""
    cells, dtype = cells.alias(""), cells.dtype
    if isinstance(dtype, pl.BaseExtension):
        return _extension_cells(cells.ext.storage(), dtype.ext_name(), dtype.ext_metadata() or "")
    if dtype == pl.Datetime:
        return cells.dt.epoch("us").cast(pl.Datetime("us"))  # in UTC, whatever its zone
    if dtype == pl.Duration:
        return cells.cast(pl.Duration("us"))
    if dtype == pl.Time:
        return divide(cells.cast(pl.Int64), 1e9)
    if isinstance(dtype, pl.Decimal):
        return cells.cast(pl.Float64 if dtype.scale else pl.Int128)
    if dtype == pl.Binary:
        return _binary_text(cells)
    if dtype.is_nested():
        as_json = cells.alias("v").to_frame().to_struct().struct.json_encode()
        return as_json.str.strip_prefix('{"v":').str.strip_suffix("}").set(cells.is_null(), None)
    if dtype == pl.Float16:
        return cells.cast(pl.Float32)
    return cells if dtype.is_numeric() or dtype in (pl.Boolean, pl.Date) else cells.cast(pl.String)


def describe_nesting(dtype: pl.DataType) -> str | None:
    return "lists or objects" if dtype.is_nested() else None


def _extension_cells(stored: pl.Series, name: str, metadata: str) -> pl.Series:
    """A period of pandas is stored as a count since 1970, and is read as the moment at which it begins."""
    frequency = re.search(r'"freq": *"(\w+)(-DEC)?"', metadata)
    if name != "pandas.period" or not frequency or frequency[1] not in _PERIOD_UNITS:
        return plain_cells(stored)
    moments = stored.fill_null(0).to_numpy().astype(f"M8[{_PERIOD_UNITS[frequency[1]]}]").astype("M8[us]")
    return pl.Series(moments).set(stored.is_null(), None)


def _binary_text(cells: pl.Series) -> pl.Series:
    """Several writers leave their strings unmarked. Other bytes are shown as hexadecimal."""
    try:
        return cells.cast(pl.String)
    except pl.exceptions.PolarsError:
        return cells.bin.encode("hex")
