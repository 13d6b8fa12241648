"""The one way in for every table. The format is found from the content, never from a file name."""

import gzip
import io
import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer

from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.cells import quote
from softmargin.tables.delimited import read_delimited
from softmargin.tables.frames import frame_grid
from softmargin.tables.grid import Grid
from softmargin.tables.inference import build_table
from softmargin.tables.json_rows import gather_rows, looks_like_json, read_json
from softmargin.tables.options import ReadOptions
from softmargin.tables.parquet import read_parquet
from softmargin.tables.table import Table
from softmargin.tables.workbook import read_workbook

_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b": "compressed in a way other than one gzip",
    rb"ARROW1|SQLite format 3|\x93NUMPY|\x80[\x02-\x05]": "in a binary format that is not read here",
    rb"(?i)\s*<(!doctype|html|\?xml)": "HTML or XML",
}


def read_file(
    source: bytes | Path, options: ReadOptions, limits: Limits, expected: Sequence[str] | None = None
) -> Table:
    """Reads a table to train on, or with `expected`, rows for a model whose features have those names."""
    limits.check_bytes(source.stat().st_size if isinstance(source, Path) else len(source))
    if _beginning(source).startswith(b"\x1f\x8b"):
        source = _decompress(source, limits)
    return _finish(_read_grid(source, options, limits, expected), options, limits, expected)


def read_rows(
    rows: Sequence[Any], columns: Sequence[str] | None, limits: Limits, expected: Sequence[str] | None = None
) -> Table:
    """Reads decoded JSON rows. Arrays without `columns` are in the order of `expected`, or are numbered."""
    limits.check_shape(len(rows), len(columns or ()))
    grid = gather_rows([rows] if rows else [], len(rows), columns, limits, expected)
    return _finish(grid, ReadOptions(), limits, expected, is_document=False)


def read_frame(
    data: Any,
    limits: Limits,
    expected: Sequence[str] | None = None,
    beside: Mapping[str, Any] | None = None,
) -> Table:
    """Reads a pandas or polars frame, a 2-D array or a list of rows. A pandas index is no column.

    Columns without names are numbered, or taken in the order of `expected`. `beside` adds columns
    that came apart from the others, such as labels or weights.
    """
    return _finish(frame_grid(data, limits, expected, beside or {}), ReadOptions(), limits, expected)


def _finish(
    grid: Grid, options: ReadOptions, limits: Limits, expected: Sequence[str] | None, is_document: bool = True
) -> Table:
    limits.check_shape(*grid.frame.shape)
    if expected is None and grid.frame.is_empty():
        raise InvalidInputError("The table has no rows of data.")
    return build_table(grid, options, for_model=expected is not None, is_document=is_document)


def _read_grid(
    source: bytes | Path, options: ReadOptions, limits: Limits, expected: Sequence[str] | None
) -> Grid:
    beginning = _beginning(source)
    if not beginning:
        raise InvalidInputError("The file is empty.")
    if re.match(rb"PAR1[\x00-\x08\x15-\x19]", beginning):  # a CSV's first column can be called PAR1 too
        return read_parquet(source, limits)
    if beginning.startswith(b"PK\x03\x04"):
        return read_workbook(_content(source), options, limits, expected)
    for signature, kind in _UNSUPPORTED.items():
        if re.match(signature, beginning):
            raise InvalidInputError(f"The file is {kind}. Send CSV, TSV, xlsx, Parquet, JSON or JSON Lines.")
    text = _unwrap(_to_utf8(_content(source), options.encoding))
    if b"\0" in text[:4]:
        raise InvalidInputError(
            "The file is binary, or text whose `encoding` must be named, such as utf-16-le."
        )
    if looks_like_json(text):
        return read_json(text, limits, expected)
    return read_delimited(text, options, limits, expected)


def _open(source: bytes | Path) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def _content(source: bytes | Path) -> bytes:
    return source.read_bytes() if isinstance(source, Path) else source


def _beginning(source: bytes | Path) -> bytes:
    with _open(source) as stream:
        return stream.read(64)


def _decompress(source: bytes | Path, limits: Limits) -> bytes:
    """Measures the content first and keeps none of it, so that a bomb costs no memory."""
    try:
        with _open(source) as packed, gzip.open(packed) as stream:
            while stream.read(2**20):
                limits.check_bytes(stream.tell())
            size = stream.tell()
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise MalformedInputError(f"The gzip file is damaged or cut short: {error}.") from error


def _to_utf8(data: bytes, encoding: str | None) -> bytes:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff").encode()
        except (LookupError, ValueError) as error:
            raise InvalidInputError(
                f"The file cannot be read with `encoding` {quote(encoding)}: {error}."
            ) from error
    if data.isascii():
        return data
    # The smallest sample lets validity decide, with UTF-8 first. Judged as prose, tables are misread.
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or match.encoding == "cp1252":
        _refuse_damaged_utf8(data)
    if match is None:
        raise InvalidInputError("The file is not UTF-8, UTF-16 or Windows-1252 text. Name its `encoding`.")
    return data if match.encoding == "utf_8" and not match.bom else str(match).encode()


def _refuse_damaged_utf8(data: bytes) -> None:
    """Read as Windows-1252 for the sake of a bad byte, all its other accents would be garbled."""
    text = data.decode(errors="replace")
    sound = len(data.decode(errors="ignore")) - len(text.encode("ascii", errors="ignore"))
    if 0 < text.count("\ufffd") <= sound or (sound and re.search("[À-ÿ–-…€\ufeff]", text)):
        line = text.count("\n", 0, text.find("\ufffd")) + 1
        raise InvalidInputError(
            f"The file is UTF-8, but line {line} has a byte that is not. Mend it, or name the `encoding`."
        )


def _unwrap(text: bytes) -> bytes:
    """Makes every line end in LF or CRLF, and takes off the Markdown fence that pasted text may have."""
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = re.sub(rb"\r{1,2}\n|\r", b"\n", text)
    fence = re.match(rb"```\w*(?=\r?\n)", text)
    return text[fence.end() :].rstrip().removesuffix(b"```") if fence else text
