"""A table as bytes: a line of JSON that describes it, and then its cells as Arrow IPC."""

import io
from collections.abc import Collection

import msgspec
import polars as pl

from softmargin.errors import ConflictError
from softmargin.tables.table import Column, Table

_FORMAT = b"softmargin table 1\n"


class _Description(msgspec.Struct):
    columns: list[Column]
    warnings: list[str]
    typed: bool
    mixed: dict[str, str]


def dump_table(table: Table) -> bytes:
    description = _Description(table.columns, table.warnings, table.typed, table.mixed)
    stream = io.BytesIO()
    stream.write(_FORMAT + msgspec.json.encode(description) + b"\n")
    table.frame.write_ipc_stream(stream, compression="lz4")
    return stream.getvalue()


def load_table(data: bytes, names: Collection[str] | None = None) -> Table:
    """With `names`, only those columns are decoded. At least one of them must be in the table."""
    stream = io.BytesIO(data)
    if stream.readline() != _FORMAT:
        raise ConflictError("The dataset was stored by a later version of softmargin. Upload it again.")
    description = msgspec.json.decode(stream.readline(), type=_Description)
    wanted = [at for at, column in enumerate(description.columns) if names is None or column.name in names]
    frame = pl.read_ipc_stream(stream, columns=None if names is None else wanted)
    columns = [description.columns[at] for at in wanted]
    return Table(frame, columns, description.warnings, description.typed, description.mixed)
