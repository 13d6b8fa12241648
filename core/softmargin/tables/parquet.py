"""Parquet files."""

from contextlib import suppress
from pathlib import Path

import msgspec
import polars as pl

from softmargin.errors import MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.cells import quote
from softmargin.tables.frame_files import with_frame_notes
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.names import unique_names
from softmargin.tables.typed_columns import describe_nesting, plain_cells

_UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


class _PandasColumn(msgspec.Struct):
    field_name: str | None = None
    pandas_type: str = ""


class _PandasNotes(msgspec.Struct):
    columns: list[_PandasColumn] = []


def read_parquet(source: bytes | Path, limits: Limits) -> Grid:
    try:
        scan = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        limits.check_shape(scan.select(pl.len()).collect().item(), len(schema))
        _check_text_size(scan, schema, limits)
        names, warnings = unique_names(schema.names())
        declared, columns, mixed, categorical = _pandas_categories(source), {}, {}, set()
        for name, (given, dtype), cells in zip(
            names, schema.items(), _read_columns(scan, schema), strict=True
        ):
            if cells is None:
                warnings.append(f"Column {quote(name)} has a type that cannot be read, and is left out.")
                continue
            columns[name] = cells
            if nesting := describe_nesting(dtype):
                mixed[name] = nesting
            if given in declared or isinstance(dtype, pl.Categorical | pl.Enum):
                categorical.add(name)
        frame = strip_cells(pl.DataFrame(columns))
        return with_frame_notes(
            Grid(frame, warnings, typed=True, mixed=mixed, categorical=categorical), source
        )
    except _UNREADABLE as error:
        reason = str(error).partition("\n")[0]
        raise MalformedInputError(f"The file is not readable Parquet: {reason}") from error


def _read_columns(scan: pl.LazyFrame, schema: pl.Schema) -> list[pl.Series | None]:
    """A column of an odd type that cannot be read is None. A plain one means that the file is damaged."""
    with suppress(*_UNREADABLE):
        return list(map(plain_cells, scan.collect()))
    columns: list[pl.Series | None] = []
    for at, dtype in enumerate(schema.dtypes()):
        try:
            columns.append(plain_cells(scan.select(pl.nth(at)).collect().to_series()))
        except _UNREADABLE:
            if dtype.is_integer() or dtype.is_float() or dtype == pl.String:
                raise
            columns.append(None)
    return columns


def _pandas_categories(source: bytes | Path) -> set[str | None]:
    """Parquet has no type for categories that are numbers, so pandas notes them beside the columns."""
    with suppress(msgspec.DecodeError):
        notes = msgspec.json.decode(pl.read_parquet_metadata(source).get("pandas", "{}"), type=_PandasNotes)
        return {column.field_name for column in notes.columns if column.pandas_type == "categorical"}
    return set()


def _check_text_size(scan: pl.LazyFrame, schema: pl.Schema, limits: Limits) -> None:
    """The limit on cells bounds the numbers. Text is measured as it streams by, before any is kept."""
    plain, nested = [], []
    for at, dtype in enumerate(schema.dtypes()):
        if dtype.is_nested():
            nested.append([pl.struct(pl.nth(at).alias("v")).struct.json_encode().str.len_bytes()])
        elif isinstance(dtype, pl.String | pl.Categorical | pl.Enum):
            plain.append(pl.nth(at).cast(pl.String).str.len_bytes())
        elif dtype == pl.Binary:
            plain.append(pl.nth(at).bin.size())
    size = 0
    for lengths in filter(None, [plain, *nested]):
        with suppress(*_UNREADABLE):  # reading the column will say so
            sums = scan.select(length.cast(pl.Int64).sum() for length in lengths)
            size += sum(sums.collect(engine="streaming").row(0))
        limits.check_bytes(size)
