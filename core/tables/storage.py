"""A table as bytes: a line of JSON that describes it, and then its cells as Arrow IPC."""

import io

import msgspec
import polars as pl

from core.errors import ConflictError
from core.tables.table import Column, Table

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


def load_table(data: bytes) -> Table:
    stream = io.BytesIO(data)
    if stream.readline() != _FORMAT:
        raise ConflictError("The dataset was stored by a later version of softmargin. Upload it again.")
    description = msgspec.json.decode(stream.readline(), type=_Description)
    frame = pl.read_ipc_stream(stream)
    return Table(frame, description.columns, description.warnings, description.typed, description.mixed)
