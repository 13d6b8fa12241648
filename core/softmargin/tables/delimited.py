"""CSV and its relatives: the separator, the layout, and then the rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from softmargin.errors import InvalidInputError
from softmargin.limits import Limits
from softmargin.tables.cells import count_of
from softmargin.tables.csv_parsers import read_leniently, read_strictly
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.layout import HEAD_ROWS, Row, find_layout
from softmargin.tables.names import loose_name
from softmargin.tables.number_styles import find_styles
from softmargin.tables.options import ReadOptions
from softmargin.tables.records import Records
from softmargin.tables.trimming import trim

# In order of preference: commas also occur inside the fields of the others, as decimal marks.
_SEPARATORS = "\t;|,"
_HEAD_BYTES = 2**20


def read_delimited(data: bytes, options: ReadOptions, limits: Limits, expected: Sequence[str] | None) -> Grid:
    """`data` is UTF-8, with lines that end in LF or CRLF."""
    data, declared = _take_hint(data)
    if re.match(rb"x[\x01^\xda]", data):
        data = b" " + data  # polars would take a header such as x^2 for zlib data
    separator = options.separator or declared or _find_separator(_head_text(data, limits), expected)
    records = Records(data, separator).with_doubled_quotes()
    head = _head_text(records.data, limits)
    rows, line_ends = _head_rows(head, separator)
    if not any(cell.strip() for row in rows for cell in row):
        raise InvalidInputError("The file has no values in its first rows. Send a table.")
    limits.check_shape(0, max(map(len, rows)))
    layout = find_layout(rows, options.header, expected)
    skip = line_ends[layout.start - 1] if layout.start else 0
    _check_length(records, len(layout.names), limits)

    # A model may want any column as text, and then 007 must not have become 7.
    sample = rows[layout.start :] if expected is None else []
    needed = max((at + 1 for at, name in enumerate(layout.header) if name), default=len(layout.names))
    frame = None if f'{separator} "' in head else read_strictly(records, skip, layout.names, sample)
    if frame is not None and (bounds := records.locate(frame, skip)) is not None:
        short = records.short_rows(frame, bounds, needed)
    else:
        frame, bounds, short = read_leniently(records, skip, layout.names, needed)
    frame = strip_cells(frame)
    grid = trim(frame, layout, bounds[:-1], records.quoted_blanks(frame, bounds))
    warnings = grid.warnings + records.swallowed_rows(frame, bounds)
    if short and grid.lines is not None and len(lines := np.intersect1d(bounds[short], grid.lines)):
        warnings.append(
            f"There are fewer than {needed} fields in {count_of(len(lines), 'row')}, beginning on line "
            f"{lines[0]}. Their last columns count as missing, and their values may be in the wrong columns."
        )
    if frame.width == 1 and records.ends_in_blank_line():
        warnings.append("Skipped the empty lines at the end. To keep a row with no value, write NA in it.")
    return replace(grid, warnings=warnings, separator=separator, styles=find_styles(frame, sample))


def _take_hint(data: bytes) -> tuple[bytes, str | None]:
    """Empties the `sep=;` line that tells Excel the separator. The other lines keep their numbers."""
    if hint := re.match(rb'"?sep=([,;|\t])"?(?=\r?\n)', data):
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


def _check_length(records: Records, width: int, limits: Limits) -> None:
    """Refuses too many rows before they are parsed. The exact count is checked once they are."""
    count = records.line_count
    if count > min(limits.rows, limits.cells // width) and b'"' in records.data:  # a row may have many lines
        rows = pl.scan_csv(records.data, has_header=False, infer_schema=False, truncate_ragged_lines=True)
        with suppress(pl.exceptions.PolarsError):
            count = rows.select(pl.len()).collect().item()
    limits.check_shape(count - HEAD_ROWS, width)
