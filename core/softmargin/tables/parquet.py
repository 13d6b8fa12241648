"""Parquet files."""

from pathlib import Path

import polars as pl

from softmargin.errors import MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.frame_files import with_frame_notes
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.names import unique_names


def read_parquet(source: bytes | Path, limits: Limits) -> Grid:
    try:
        scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        limits.check_shape(scan.select(pl.len()).collect().item(), len(schema))
        names, warnings = unique_names(schema.names())
        plain = [_plain(pl.nth(at), dtype).alias(names[at]) for at, dtype in enumerate(schema.dtypes())]
        scan = scan.select(plain)
        _check_text_size(scan, limits)
        return with_frame_notes(Grid(strip_cells(scan.collect()), warnings, typed=True), source)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise MalformedInputError(f"The file is not readable Parquet: {reason}") from error


def _plain(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """A column as numbers, booleans, dates or text."""
    if dtype == pl.Datetime:
        return cells.dt.epoch("us").cast(pl.Datetime("us"))  # in UTC, whatever its zone
    if dtype == pl.Duration:
        return cells.dt.total_microseconds() / 1e6
    if dtype == pl.Time:
        return cells.cast(pl.Int64) / 1e9
    if isinstance(dtype, pl.Decimal):
        return cells.cast(pl.Float64 if dtype.scale else pl.Int128)
    if dtype == pl.Binary:
        return cells.bin.encode("hex")
    if dtype.is_nested():
        as_json = pl.struct(cells.alias("v")).struct.json_encode()
        return as_json.str.strip_prefix('{"v":').str.strip_suffix("}")
    return cells if dtype.is_numeric() or dtype in (pl.Boolean, pl.Date) else cells.cast(pl.String)


def _check_text_size(scan: pl.LazyFrame, limits: Limits) -> None:
    """The limit on cells bounds the numbers. Text is measured as it streams by, before any is kept."""
    if pl.String in scan.collect_schema().dtypes():
        sizes = scan.select(pl.col(pl.String).str.len_bytes().cast(pl.Int64).sum())
        limits.check_bytes(sum(sizes.collect(engine="streaming").row(0)))
