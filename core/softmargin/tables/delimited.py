"""CSV and its relatives. Polars reads what follows RFC 4180, and Python's forgiving reader the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import polars as pl

from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.cells import PLAIN_NUMBER, is_missing, quote
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.layout import HEAD_ROWS, Layout, Row, empty_rows, find_layout, trim
from softmargin.tables.names import loose_name
from softmargin.tables.numbers import decimal_mark
from softmargin.tables.options import ReadOptions

# In order of preference: commas also occur inside the fields of the others, as decimal marks.
_SEPARATORS = "\t;|,"
_HEAD_BYTES = 2**20
_BATCH_ROWS = 20_000
_END = "\0end"


def read_delimited(data: bytes, options: ReadOptions, limits: Limits, expected: Sequence[str] | None) -> Grid:
    """`data` is UTF-8, with lines that end in LF or CRLF."""
    data, declared = _take_hint(data)
    if re.match(rb"x[\x01^\xda]", data):
        data = b" " + data  # polars would take a header such as x^2 for zlib data
    head = _head_text(data, limits)
    separator = options.separator or declared or _find_separator(head, expected)
    rows, line_ends = _head_rows(head, separator)
    if not any(cell.strip() for row in rows for cell in row):
        raise InvalidInputError("The file has no values in its first rows. Send a table.")
    limits.check_shape(0, max(map(len, rows)))
    layout = find_layout(rows, options.header, expected)
    skip = line_ends[layout.start - 1] if layout.start else 0
    _check_length(data, len(layout.names), limits)

    # A model may want any column as text, and then 007 must not have become 7.
    sample = rows[layout.start :] if expected is None else []
    frame = None if f'{separator} "' in head else _read_strictly(data, separator, skip, layout, sample)
    if frame is None:
        frame = _read_leniently(data, separator, skip, layout.names)
    frame, warnings = trim(frame, layout)
    return Grid(frame, warnings + _short_rows(data, separator, skip, frame), typed=False, separator=separator)


def _take_hint(data: bytes) -> tuple[bytes, str | None]:
    """Takes off the `sep=;` line that tells Excel the separator."""
    if hint := re.match(rb'"?sep=([,;|\t])"?\r?\n', data):
        return data[hint.end() :], hint[1].decode()
    return data, None


def _head_text(data: bytes, limits: Limits) -> str:
    """The first lines, whole: enough for a few rows of the widest table that is allowed."""
    size = max(_HEAD_BYTES, 200 * limits.columns)
    lines = data[:size].split(b"\n", 2 * HEAD_ROWS)
    is_cut = len(lines) > 2 * HEAD_ROWS or (len(data) > size and len(lines) > 1)
    return b"\n".join(lines[:-1] if is_cut else lines).decode(errors="ignore")


def _head_rows(head: str, separator: str) -> tuple[list[Row], list[int]]:
    """The first rows, and for each the number of lines up to its end."""
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    rows, line_ends = [], []
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            line_ends.append(reader.line_num)
    except csv.Error:
        pass  # a field too long for this reader: the rows above it must do
    return rows, line_ends


def _find_separator(head: str, expected: Sequence[str] | None) -> str:
    """The one that cuts the most rows into the same number of fields, and leaves the fewest quotes."""
    if list(map(loose_name, expected or ())) == [loose_name(head.partition("\n")[0])]:
        return ","  # a model's only column, whose texts may hold spaces, semicolons or bars

    def fit(separator: str, fewest_fields: int = 2) -> tuple[float, int]:
        rows = [row for row in _head_rows(head, separator)[0][:60] if any(map(str.strip, row))]
        widths = Counter(len(row) for row in rows if len(row) >= fewest_fields)
        share = max(widths.values(), default=0) / max(len(rows), 1)
        return share, -sum("".join(row).count('"') for row in rows)

    fits = {separator: fit(separator) for separator in _SEPARATORS if separator in head}
    best = max(fits, key=fits.__getitem__, default=",")
    if fits and fits[best][0] > 0.5:
        return best
    if fit(" ", fewest_fields=3)[0] > 0.9:
        return " "
    return best if fits and fits[best][0] > 0.2 else ","


def _check_length(data: bytes, width: int, limits: Limits) -> None:
    """Refuses too many rows before they are parsed. The exact count is checked once they are."""
    if len(data) <= min(limits.rows, limits.cells // width):
        return
    lines = pl.scan_csv(data, has_header=False, infer_schema=False, truncate_ragged_lines=True)
    try:
        count = lines.select(pl.len()).collect().item()
    except pl.exceptions.PolarsError:
        count = data.count(b"\n")
    limits.check_shape(count - HEAD_ROWS, width)


def _read_strictly(
    data: bytes, separator: str, skip: int, layout: Layout, sample: Sequence[Row]
) -> pl.DataFrame | None:
    """Parses straight to numbers the columns that begin as such, which halves the time and the memory."""
    columns = [[row[at] for row in sample if at < len(row)] for at in range(len(layout.names))]
    schema = dict(zip(layout.names, map(_storage_type, columns), strict=True))
    numeric = [cells for cells, dtype in zip(columns, schema.values(), strict=True) if dtype != pl.String]
    nulls = sorted({cell for cells in numeric for cell in set(cells) if cell and is_missing(cell)})
    try:
        frame = pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            skip_lines=skip,
            schema=schema,
            null_values=nulls or None,
        )
    except pl.exceptions.PolarsError:
        return _read_strictly(data, separator, skip, layout, []) if numeric else None
    if nulls and all(cells.has_nulls() for cells in frame) and empty_rows(frame).any():
        # A row of NA is a row and a blank line is not, and only the text tells them apart.
        return _read_strictly(data, separator, skip, layout, [])
    return strip_cells(frame)


def _storage_type(cells: Sequence[str]) -> type[pl.DataType]:
    """A number type only where it loses nothing. A few distinct decimals may be labels, such as 1.50."""
    texts = {cell for cell in set(cells) if not is_missing(cell)}
    if texts and all(PLAIN_NUMBER.fullmatch(text) and "." not in text for text in texts):
        return pl.Int64
    are_decimals = all(
        re.fullmatch(r"-?(0|[1-9][0-9]{0,14})?(\.[0-9]+)?([eE][+-]?[0-9]+)?", text) for text in texts
    )
    return pl.Float64 if len(texts) > 20 and are_decimals and decimal_mark(texts) == "." else pl.String


def _read_leniently(data: bytes, separator: str, skip: int, names: list[str]) -> pl.DataFrame:
    """Allows quotes inside fields, spaces around quoted ones, and empty fields past the last column."""
    schema = dict.fromkeys(names, pl.String)
    rows = _lenient_rows(data, separator, skip, len(names))
    batches = [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append(pl.DataFrame(batch, schema=schema, orient="row"))
    return strip_cells(pl.concat(batches))


def _lenient_rows(data: bytes, separator: str, skip: int, width: int) -> Iterator[Row]:
    # A quote that is never closed swallows the marker too, which is how it is noticed.
    lines = io.TextIOWrapper(io.BytesIO(data + f"\n{_END}".encode()), encoding="utf-8", newline="\n")
    reader = csv.reader(islice(lines, skip, None), delimiter=separator, skipinitialspace=True)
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
                    f"Put quotes around values that contain {quote(separator)}, or set `separator`."
                )
            yield row[:width] + [""] * (width - len(row))
            line = skip + reader.line_num + 1
    except csv.Error:
        pass  # the open field grew past the reader's limit
    raise MalformedInputError(f"A quote that opens on line {line} is never closed. Close it, or remove it.")


def _short_rows(data: bytes, separator: str, skip: int, frame: pl.DataFrame) -> list[str]:
    """A row with too few fields is padded, but its values may be in the wrong columns, so say so."""
    if frame.width < 2 or not frame.to_series(frame.width - 1).has_nulls():
        return []
    body = io.BytesIO(data)
    above = sum(line.count(separator.encode()) for line in islice(body, skip))
    if data.count(separator.encode()) - above >= frame.height * (frame.width - 1):
        return []
    return [f"Some rows have fewer than {frame.width} fields. Their last columns count as missing."]
