"""JSON rows, decoded or in a file: an array, JSON Lines, an object with `rows`, or one of columns."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import msgspec
import numpy as np
import polars as pl

from softmargin.arrays import Ints
from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.cells import count_of, quote, quote_some
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.names import numbered_name, unique_names
from softmargin.tables.nesting import check_depth, too_deep
from softmargin.tables.number_styles import BARE
from softmargin.tables.row_lists import check_arrays, check_objects
from softmargin.tables.series import describe_mix, series_of

_BATCH_ROWS = 10_000

# Strings are matched so that they are left alone.
_STRING_OR_NON_FINITE = re.compile(rb'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)|NaN|-?Infinity', re.DOTALL)


class _Envelope(msgspec.Struct):
    rows: list[msgspec.Raw] | None = None
    data: list[msgspec.Raw] | None = None  # pandas, with orient="split" or "table"
    columns: list[str] | None = None


def looks_like_json(data: bytes) -> bool:
    """JSON with comments counts, so that it is refused as JSON. A CSV header like `[id],[name]` does not."""
    head = data[:65536]
    begins_like_json = re.match(rb'(\s*+//.*+)*+\s*+(\{\s*["}]|\[\s*[\[{\]"\d-]|\[(null|true|false),)', head)
    return begins_like_json is not None and re.match(rb"\s*\[[^\]\[{\x22]*\][^\r\n]*[,;\t|]", head) is None


def nulls_for_non_finite(data: bytes, null: bytes = b"null") -> bytes:
    """Python and pandas write NaN and Infinity, which JSON does not have."""
    if b"NaN" not in data and b"Infinity" not in data:
        return data
    return _STRING_OR_NON_FINITE.sub(lambda match: match[1] or null, data)


def read_json(data: bytes, limits: Limits, expected: Sequence[str] | None) -> Grid:
    try:
        rows, columns = _split_rows(nulls_for_non_finite(data))
        limits.check_shape(len(rows), 1)
        grid = gather_rows(_decode_batches(rows), len(rows), columns, limits, expected)
        return replace(grid, lines=_own_lines(data, rows))
    except msgspec.DecodeError as error:
        raise MalformedInputError(f"The file is not valid JSON or JSON Lines: {error}.") from error
    except RecursionError as error:
        raise too_deep(limits, "The JSON") from error


def _own_lines(data: bytes, rows: list[msgspec.Raw]) -> Ints | None:
    """Each row's line, in JSON Lines."""
    if len(rows) < 2 or not data.lstrip().startswith(bytes(rows[0])):
        return None
    lines = np.flatnonzero([not line.isspace() for line in io.BytesIO(data)]) + 1
    return lines if len(lines) == len(rows) else None


def _split_rows(data: bytes) -> tuple[list[msgspec.Raw], list[str] | None]:
    """Each row still encoded, so that rows are counted before they cost memory."""
    documents = msgspec.json.Decoder(msgspec.Raw).decode_lines(data)
    if len(documents) > 1:
        return documents, None
    if re.match(rb"\s*\[", data):
        return msgspec.json.decode(data, type=list[msgspec.Raw]), None
    with suppress(msgspec.ValidationError):
        envelope = msgspec.json.decode(data, type=_Envelope)
        if (rows := envelope.data if envelope.rows is None else envelope.rows) is not None:
            return rows, envelope.columns
    with suppress(msgspec.ValidationError):
        if members := msgspec.json.decode(data, type=dict[str, list[msgspec.Raw] | dict[str, msgspec.Raw]]):
            return _split_members(members)
    return documents, None  # a single row


def _split_members(
    members: dict[str, list[msgspec.Raw] | dict[str, msgspec.Raw]],
) -> tuple[list[msgspec.Raw], list[str] | None]:
    """An object of columns, which pandas writes by default, or of rows under their numbers."""
    parts: list[dict[Any, msgspec.Raw]] = [
        dict(enumerate(part)) if isinstance(part, list) else part for part in members.values()
    ]
    keys = list(parts[0])
    if len(parts) == 1 and keys and bytes(parts[0][keys[0]]).startswith((b"{", b"[")):
        raise InvalidInputError(f"The JSON has its rows under {quote(*members)}. Call that member `rows`.")
    if all(map(str.isdecimal, members)) and not all(str(key).isdecimal() for key in keys):
        return list(map(_encoded, parts)), None
    if any(part.keys() != parts[0].keys() for part in parts):
        raise InvalidInputError(
            "The JSON object's members are not columns of the same rows. Send an array of rows."
        )
    return [_encoded([part[key] for part in parts]) for key in keys], list(members)


def _encoded(row: Any) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(row))


def _decode_batches(rows: list[msgspec.Raw]) -> Iterator[list[Any]]:
    for start in range(0, len(rows), _BATCH_ROWS):
        yield list(map(msgspec.json.decode, rows[start : start + _BATCH_ROWS]))


def gather_rows(
    batches: Iterable[Sequence[Any]],
    count: int,
    columns: Sequence[str] | None,
    limits: Limits,
    expected: Sequence[str] | None,
) -> Grid:
    """Turns `count` rows, which arrive in batches that are not empty, into columns."""
    batches = iter(batches)
    first = next(batches, None)
    warnings: list[str] = []
    as_arrays = first is not None and isinstance(first[0], list | tuple)
    if first is None:
        values: dict[str, list[Any]] = {name: [] for name in columns or expected or ()}
    elif as_arrays:
        keys = columns or expected or list(map(numbered_name, range(len(first[0]))))
        limits.check_shape(count, len(keys))
        values = _gather_arrays(chain([first], batches), keys)
    else:
        values, warnings = _gather_objects(chain([first], batches), count, limits)
    names, renamed = unique_names(list(values))
    series, mixed, styles = {}, {}, {}
    for name, key in zip(names, list(values), strict=True):
        cells = values.pop(key)
        if mix := describe_mix(cells):
            check_depth([cells], limits, "The JSON")  # a cell lies two levels down
            mixed[name] = mix
        series[name] = series_of(cells)
        if expected is None and series[name].dtype.is_float() and int in map(type, cells):
            styles[name] = BARE
    frame = strip_cells(pl.DataFrame(series))
    by_position = as_arrays and not columns
    return Grid(frame, warnings + renamed, typed=True, mixed=mixed, by_position=by_position, styles=styles)


def _gather_arrays(batches: Iterable[Sequence[Any]], names: Sequence[str]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {name: [] for name in names}
    done = 0
    for rows in batches:
        check_arrays(rows, names, done)
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            values[name] += cells
        done += len(rows)
    return values


def _gather_objects(
    batches: Iterable[Sequence[Any]], count: int, limits: Limits
) -> tuple[dict[str, list[Any]], list[str]]:
    values: dict[str, list[Any]] = {}
    sizes: list[int] = []
    done, partial = 0, set()
    for rows in batches:
        check_objects(rows, done)
        keys = dict.fromkeys(chain(values, *rows))
        limits.check_shape(count, len(keys))
        is_sparse = any(len(row) < len(keys) for row in rows)
        for key in keys:
            if (done and key not in values) or (is_sparse and not all(key in row for row in rows)):
                partial.add(key)
            if key not in values:
                values[key] = [None] * done
            values[key] += [row.get(key) for row in rows]
        sizes += map(len, rows)
        done += len(rows)
    if not partial:
        return values, []
    lacking = count_of(sum(size < len(values) for size in sizes), "row")
    return values, [f"Keys are absent from {lacking}, and count as missing: {quote_some(sorted(partial))}."]
