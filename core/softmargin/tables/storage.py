"""A table as bytes: a description in JSON, and then blocks of rows, each an Arrow IPC stream.

The description says where each block ends, so a few rows can be read without the others.
"""

import io
from collections.abc import Callable, Collection
from itertools import accumulate
from typing import TypeAlias

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import replace

from softmargin.arrays import Ints
from softmargin.errors import ConflictError
from softmargin.tables.grid import take_rows
from softmargin.tables.number_styles import NumberStyle
from softmargin.tables.table import Column, RowNumbers, Table

# The stored bytes from a start up to a stop, or to their end.
ReadRange: TypeAlias = Callable[[int, int | None], bytes | memoryview]

_FORMAT_1, _FORMAT = b"softmargin table 1\n", b"softmargin table 2\n"
_PREAMBLE = len(_FORMAT) + 8  # with the description's length
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 2**15, 1024


class _Description(msgspec.Struct):
    columns: list[Column]
    warnings: list[str]
    typed: bool
    mixed: dict[str, str]
    skipped: bool = False
    line_jumps: tuple[list[int], list[int]] | None = (
        None  # rows that do not follow the last one, and their lines
    )
    block_rows: int = 0
    block_ends: list[int] = []
    styles: dict[str, NumberStyle] = {}

    def table(self, frame: pl.DataFrame, rows: Ints) -> Table:
        lines = None
        if self.line_jumps:
            jumps, first_lines = map(np.array, self.line_jumps)
            lines = rows + (first_lines - jumps)[np.searchsorted(jumps, rows, side="right") - 1]
        names = set(frame.columns)
        columns = [column for column in self.columns if column.name in names]
        described = frame, columns, self.warnings, self.typed, self.mixed
        return Table(*described, lines=lines, skipped=self.skipped, styles=self.styles)

    def positions(self, names: Collection[str] | None) -> list[int] | None:
        return None if names is None else [at for at, item in enumerate(self.columns) if item.name in names]


def dump_table(table: Table) -> bytes:
    """Equal tables give equal bytes."""
    block_rows = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // table.frame.width)
    stream, sizes = io.BytesIO(), []
    for block in table.frame.iter_slices(block_rows):
        start = stream.tell()
        # Arrow's older strings are written afresh, where views would keep how the cells lay in memory.
        block.rechunk().write_ipc_stream(stream, compression="lz4", compat_level=pl.CompatLevel.oldest())
        sizes.append(stream.tell() - start)
    line_jumps = None
    if table.lines is not None:
        jumps = np.flatnonzero(np.diff(table.lines, prepend=-1) != 1)
        line_jumps = jumps.tolist(), table.lines[jumps].tolist()
    described = table.columns, table.warnings, table.typed, table.mixed, table.skipped, line_jumps
    text = msgspec.json.encode(_Description(*described, block_rows, list(accumulate(sizes)), table.styles))
    return b"".join([_FORMAT, len(text).to_bytes(8, "little"), text, stream.getbuffer()])


def load_table(data: bytes, names: Collection[str] | None = None) -> Table:
    """With `names`, only those columns are decoded. At least one of them must be in the table."""
    if data.startswith(_FORMAT_1):
        return _load_format_1(data, names)
    view = memoryview(data)
    description, read_block = _open(lambda start, stop: view[start:stop], names)
    frame = pl.concat(map(read_block, range(len(description.block_ends))))
    columns = frame.get_columns()
    del frame
    for at, cells in enumerate(columns):  # one at a time, so that the table is never held twice
        columns[at] = cells.rechunk()
    return description.table(pl.DataFrame(columns), np.arange(len(columns[0])))


def load_rows(read: ReadRange, rows: RowNumbers, names: Collection[str] | None = None) -> Table:
    """A table of these rows alone, in the order given. Only their blocks are read."""
    wanted = np.asarray(rows, np.int64)
    if read(0, len(_FORMAT_1)) == _FORMAT_1:
        whole = _load_format_1(bytes(read(0, None)), names)
        return Table(take_rows(whole.frame, wanted), whole.columns, whole.warnings, whole.typed, whole.mixed)
    description, read_block = _open(read, names)
    blocks, places = np.divmod(wanted, description.block_rows)
    parts = [
        take_rows(read_block(block), places[blocks == block]) for block in np.unique(blocks).tolist() or [0]
    ]
    return description.table(
        take_rows(pl.concat(parts), np.argsort(np.argsort(blocks, kind="stable"))), wanted
    )


def _open(
    read: ReadRange, names: Collection[str] | None
) -> tuple[_Description, Callable[[int], pl.DataFrame]]:
    preamble = bytes(read(0, _PREAMBLE))
    if not preamble.startswith(_FORMAT):
        raise ConflictError("The dataset was stored by a later version of softmargin. Upload it again.")
    start = _PREAMBLE + int.from_bytes(preamble[len(_FORMAT) :], "little")
    description = msgspec.json.decode(read(_PREAMBLE, start), type=_Description)
    bounds, positions = [start + end for end in (0, *description.block_ends)], description.positions(names)

    def read_block(block: int) -> pl.DataFrame:
        return pl.read_ipc_stream(bytes(read(bounds[block], bounds[block + 1])), columns=positions)

    return description, read_block


def _load_format_1(data: bytes, names: Collection[str] | None) -> Table:
    """A line of JSON and one stream. Its numbers and dates go on being read by the rules of that time."""
    stream = io.BytesIO(data)
    stream.readline()
    description = msgspec.json.decode(stream.readline(), type=_Description)
    frame = pl.read_ipc_stream(stream, columns=description.positions(names))
    texts = {name for name, dtype in frame.schema.items() if dtype == pl.String}
    description.columns = [
        replace(column, notation=replace(column.notation, legacy=column.name in texts))
        for column in description.columns
    ]
    return description.table(frame, np.arange(frame.height))
