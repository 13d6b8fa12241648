"""Tables and files as the body of a request."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import msgspec

from softmargin.errors import InvalidInputError

File: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO

# A pandas or polars frame, an array, a list of dicts, or a `File`. pandas need not be installed.
TableLike: TypeAlias = Any


def is_file(table: TableLike) -> bool:
    return isinstance(table, str | os.PathLike | bytes) or callable(getattr(table, "read", None))


def is_rows(table: TableLike) -> bool:
    return isinstance(table, list) and all(isinstance(row, Mapping) for row in table)


def file_name(table: TableLike) -> str | None:
    path = getattr(table, "name", table) if is_file(table) else None
    return Path(path).name if isinstance(path, str | os.PathLike) else None


@contextmanager
def opened(table: TableLike) -> Iterator[BinaryIO]:
    """The table as a file. One that the caller opened stays open."""
    if isinstance(table, str | os.PathLike):
        with Path(table).open("rb") as file:
            yield file
    elif isinstance(table, bytes):
        yield io.BytesIO(table)
    elif isinstance(table, io.TextIOBase):
        yield io.BytesIO(table.read().encode())
    elif is_file(table):
        yield table
    elif is_rows(table):
        yield io.BytesIO(encode_json(table))
    else:
        from softmargin.tables.frame_files import frame_as_parquet  # files are sent without loading polars

        yield io.BytesIO(frame_as_parquet(table))


def encode_json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=_json_cell)


def remaining_bytes(file: BinaryIO) -> int | None:
    """None for a pipe, whose size is unknown."""
    if not file.seekable():
        return None
    position, end = file.tell(), file.seek(0, os.SEEK_END)
    return end - file.seek(position)


def _json_cell(value: Any) -> Any:
    """The cells of NumPy and pandas, as `DataFrame.to_dict` leaves them."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if type(value).__name__ == "datetime64":
        return value.astype("datetime64[us]").item()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InvalidInputError(f"A cell holds {repr(value)[:60]}, which is no number, text, date or boolean.")
