"""Whole columns of cells. Polars does the plain ones, and each other spelling is read once, in Python."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from softmargin.tables.cells import cell_text, quote
from softmargin.tables.column_cells import Distinct
from softmargin.tables.grid import divide
from softmargin.tables.notation import NO_ROWS, Notation, Parsed, Quantity, parse_cells

_KINDS = {
    bool: "a boolean",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a list",
    tuple: "a list",
    set: "a list",
    dict: "an object",
}


def series_of(values: Sequence[Any]) -> pl.Series:
    """Python values as a column of their own type, or as text where no one type holds them all."""
    types = set(map(type, values)) - {type(None)}
    try:
        if types <= {str}:
            return pl.Series(values, dtype=pl.String)
        if types == {bool}:
            return pl.Series(values, dtype=pl.Boolean)
        if types == {int}:
            return pl.Series(values, dtype=pl.Int64)
        if types <= {int, float}:
            return pl.Series(values, dtype=pl.Float64)
        if types <= {int, float, Decimal}:
            return pl.Series([None if value is None else float(value) for value in values])
        if types == {date}:
            return pl.Series(values)
        if all(issubclass(kind, date) for kind in types):
            return pl.Series([value and _in_utc(value) for value in values], dtype=pl.Datetime("us"))
        if all(issubclass(kind, timedelta) for kind in types):
            return pl.Series(values, dtype=pl.Duration("us"))
    except (OverflowError, TypeError):
        pass  # integers beyond 64 bits keep their digits as text
    return pl.Series([None if value is None else cell_text(value) for value in values], dtype=pl.String)


def _in_utc(moment: date) -> datetime:
    if not isinstance(moment, datetime):
        return datetime(moment.year, moment.month, moment.day)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def describe_mix(cells: Sequence[Any]) -> str | None:
    """For cells of several kinds, or nested ones, the first of each kind."""
    kinds = {_KINDS[kind] for kind in set(map(type, cells)) & _KINDS.keys()}
    if len(kinds) < 2 and not kinds & {"a list", "an object"}:
        return None
    first_rows: dict[str, int] = {}
    for row, cell in enumerate(cells):
        if type(cell) in _KINDS:
            first_rows.setdefault(_KINDS[type(cell)], row)
    return " and ".join(f"{kind} in row {row} ({quote(cells[row])})" for kind, row in first_rows.items())


def as_plain(cells: pl.Series) -> pl.Series:
    """Durations as seconds, and dates as text."""
    if cells.dtype == pl.Duration:
        return divide(cells.dt.total_microseconds(), 1e6)
    return cells.cast(pl.String) if cells.dtype.is_temporal() else cells


def find_distinct(cells: pl.Series) -> Distinct:
    cells = as_plain(cells)
    values = cells.drop_nulls().unique(maintain_order=True)
    if cells.dtype == pl.String:
        positions = cells.cast(pl.Enum(values)).to_physical().cast(pl.Int32)
    else:
        positions = cells.replace_strict(values, np.arange(len(values)), default=None, return_dtype=pl.Int32)
    listed = values.to_list()
    return Distinct(listed + [None] * cells.has_nulls(), positions.fill_null(len(values)).to_numpy())


def parse_series(cells: pl.Series, quantity: Quantity, notation: Notation) -> Parsed:
    if cells.dtype == pl.Duration:
        cells = divide(as_plain(cells), notation.unit_seconds)
    if quantity == "number" and (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
        return Parsed(cells.cast(pl.Float64).to_numpy(), NO_ROWS)
    if quantity == "date" and cells.dtype.is_temporal():
        return Parsed(cells.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6, NO_ROWS)
    texts = cells.cast(pl.String)
    if cells.dtype.is_float():
        texts = texts.str.strip_suffix(".0")
    plain = _plain_numbers(texts, notation) if quantity == "number" else _plain_dates(texts)
    values = plain.to_numpy(writable=True)
    others = (plain.is_null() & texts.is_not_null()).arg_true().to_numpy()
    if not len(others):
        return Parsed(values, NO_ROWS)
    spellings = find_distinct(texts.gather(others))
    parsed = parse_cells(spellings.values, quantity, notation)
    values[others] = parsed.values[spellings.positions]
    return Parsed(values, others[np.isin(spellings.positions, parsed.strays)].astype(np.int64))


def _plain_numbers(texts: pl.Series, notation: Notation) -> pl.Series:
    if "." in (notation.thousands or ""):
        texts = texts.set(texts.str.contains(".", literal=True).fill_null(False), None)
    if notation.thousands in (".", ""):
        texts = texts.str.replace(",", ".", literal=True)
    return texts.cast(pl.Float64, strict=False)


def _plain_dates(texts: pl.Series) -> pl.Series:
    """Timestamps are mostly distinct, so their usual form must not take the slow road."""
    is_plain = texts.str.contains(r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}[ T][0-9:]{6}[0-5][0-9](\.[0-9]{1,6})?Z?$")
    plain = (
        texts.set(~is_plain.fill_null(False), None).str.strip_suffix("Z").str.replace("T", " ", literal=True)
    )
    moments = plain.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False, cache=False)
    return pl.Series(moments.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6, nan_to_null=True)
