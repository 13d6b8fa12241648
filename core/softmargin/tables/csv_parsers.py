"""The rows of a text file. Polars reads what follows RFC 4180, and Python's forgiving reader the rest."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from softmargin.arrays import Ints
from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.tables.cells import PLAIN_NUMBER, is_missing, quote
from softmargin.tables.codes import are_versions, names_a_code
from softmargin.tables.grid import columns_of
from softmargin.tables.layout import Row
from softmargin.tables.numbers import decimal_mark
from softmargin.tables.records import Records
from softmargin.tables.trimming import empty_rows

_BATCH_ROWS = 20_000
_END = "\0end"


def read_strictly(
    records: Records, skip: int, names: list[str], sample: Sequence[Row]
) -> pl.DataFrame | None:
    """Parses straight to numbers the columns that begin as such, which halves the time and the memory."""
    columns = {name: [row[at] for row in sample if at < len(row)] for at, name in enumerate(names)}
    schema = {name: _storage_type(name, cells) for name, cells in columns.items()}
    integers = [name for name, dtype in schema.items() if dtype == pl.Int64]
    # Checking a few columns as text costs less than a scan of the whole file.
    doubtful = integers if len(integers) <= len(names) / 10 or records.may_pad_numbers() else []
    numeric = [name for name, dtype in schema.items() if dtype != pl.String]
    # Only among numbers: elsewhere NA may be a value.
    gaps = {name: sorted(filter(is_missing, set(columns[name]) - {""})) for name in numeric}
    usual = next(filter(None, gaps.values()), None)
    try:
        frame = pl.read_csv(
            records.data,
            has_header=False,
            separator=records.separator,
            skip_lines=skip,
            schema=schema | dict.fromkeys(doubtful, pl.String),
            null_values={name: (own or usual)[0] for name, own in gaps.items()} if usual else None,
        )
    except pl.exceptions.PolarsError:
        return read_strictly(records, skip, names, []) if numeric else None
    if usual and all(cells.has_nulls() for cells in frame) and empty_rows(frame).any():
        # A row of NA is a row and a blank line is not, and only the text tells them apart.
        return read_strictly(records, skip, names, [])
    cells = columns_of(frame)
    return pl.DataFrame(cells | {name: _as_integers(cells[name]) for name in doubtful})


def _storage_type(name: str, cells: Sequence[str]) -> type[pl.DataType]:
    """A number type only where it loses nothing. A few distinct decimals may be labels, such as 1.50."""
    texts = {cell for cell in set(cells) if not is_missing(cell)}
    if texts and all(PLAIN_NUMBER.fullmatch(text) and "." not in text for text in texts):
        return pl.String if names_a_code(name) and set(cells) - texts - {""} else pl.Int64
    are_decimals = all(
        re.fullmatch(r"-?(0|[1-9][0-9]{0,14})?(\.[0-9]+)?([eE][+-]?[0-9]+)?", text) for text in texts
    )
    if len(texts) <= 20 or not are_decimals or names_a_code(name) or are_versions(texts):
        return pl.String
    return pl.Float64 if any(decimal_mark([text]) for text in texts) else pl.String


def _as_integers(cells: pl.Series) -> pl.Series:
    """The texts as integers, unless one is anything else, or would not be written the same again."""
    integers = cells.cast(pl.Int64, strict=False)
    is_exact = integers.null_count() == cells.null_count() and not cells.str.contains(r"^(\+|0\d)").any()
    return integers if is_exact else cells


def read_leniently(
    records: Records, skip: int, names: list[str], needed: int
) -> tuple[pl.DataFrame, Ints, list[int]]:
    """Allows quotes inside fields, spaces around quoted ones, and empty fields past the last column.

    Gives also the bounds of the rows, and those with fewer than `needed` fields.
    """
    schema, starts, short = dict.fromkeys(names, pl.String), [skip + 1], []

    def padded_rows() -> Iterator[Row]:
        for row, next_line in _lenient_rows(records, skip, len(names)):
            if len(row) < needed:
                short.append(len(starts) - 1)
            starts.append(next_line)
            yield row[: len(names)] + [""] * (len(names) - len(row))

    rows, batches = padded_rows(), [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append(pl.DataFrame(batch, schema=schema, orient="row"))
    bounds = np.array(starts)
    if (broken := records.broken_row(bounds)) is not None:
        raise MalformedInputError(
            f"A quote that opens on line {bounds[broken]} swallows the lines up to {bounds[broken + 1] - 1}. "
            'Close it where its field ends, and write a quote inside quotes as "".'
        )
    return pl.concat(batches), bounds, short


def _lenient_rows(records: Records, skip: int, width: int) -> Iterator[tuple[Row, int]]:
    """Each row, with the number of the line after it."""
    # A quote that is never closed swallows the marker too, which is how it is noticed.
    lines = io.TextIOWrapper(io.BytesIO(records.data + f"\n{_END}".encode()), encoding="utf-8", newline="\n")
    reader = csv.reader(islice(lines, skip, None), delimiter=records.separator, skipinitialspace=True)
    line = skip + 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            if any(map(str.strip, row[width:])):
                raise InvalidInputError(
                    f"Line {line} has {len(row)} fields, but the table has {width} columns. "
                    f"Put quotes around values that contain {quote(records.separator)}, or set `separator`."
                )
            line = skip + reader.line_num + 1
            yield row, line
    except csv.Error:
        pass  # the open field grew past the reader's limit
    raise MalformedInputError(f"A quote that opens on line {line} is never closed. Close it, or remove it.")
