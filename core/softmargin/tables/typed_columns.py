"""Columns of any polars type as what a table holds: numbers, booleans, dates, durations and text."""

import polars as pl


def plain_cells(cells: pl.Series) -> pl.Series:
    """Times of day become seconds, and nested values become JSON text."""
    cells, dtype = cells.alias(""), cells.dtype
    if isinstance(dtype, pl.BaseExtension):
        return plain_cells(cells.ext.storage())
    if dtype == pl.Datetime:
        return cells.dt.epoch("us").cast(pl.Datetime("us"))  # in UTC, whatever its zone
    if dtype == pl.Duration:
        return cells.cast(pl.Duration("us"))
    if dtype == pl.Time:
        return cells.cast(pl.Int64) / 1e9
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


def _binary_text(cells: pl.Series) -> pl.Series:
    """Several writers leave their strings unmarked. Other bytes are shown as hexadecimal."""
    try:
        return cells.cast(pl.String)
    except pl.exceptions.PolarsError:
        return cells.bin.encode("hex")
