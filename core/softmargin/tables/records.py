"""Accounts for every line of a text file: which record it belongs to, and whether that is whole."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl

from softmargin.arrays import Bytes, Ints
from softmargin.tables.cells import clean_text
from softmargin.tables.grid import columns_of
from softmargin.tables.layout import is_word

_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_CHUNK = 2**18  # stays in the cache


class Records:
    """UTF-8 with lines that end in LF or CRLF.

    Lines are numbered from 1, and `bounds` has each row's first line and then the line after the last.
    """

    def __init__(self, data: bytes, separator: str) -> None:
        self.data, self.separator, self._mark = data, separator, separator.encode()
        mark = re.escape(self._mark)
        field = rb'(?: *%b *\r?|(?! *")[^%b\n]*+)' % (_QUOTED, mark)
        self._one = re.compile(rb"%b(?:%b%b)*+\n?" % (field, mark, field))
        self._all = re.compile(rb"%b(?:[%b\n]%b)*+" % (field, mark, field))
        self._quoted_field = re.compile(rb"(?<![^%b]) *%b" % (mark, _QUOTED))

    @cached_property
    def line_count(self) -> int:
        return self._count(b"\n") + (not self.data.endswith(b"\n"))

    def with_doubled_quotes(self) -> "Records":
        """Some writers escape a quote with a backslash. That is taken only where nothing else is valid."""
        if b"\\" not in self.data or b'\\"' not in self.data or self._all.fullmatch(self.data):
            return self
        doubled = re.sub(rb'\\(["\\])', lambda match: b'""' if match[1] == b'"' else b"\\", self.data)
        return Records(doubled, self.separator) if self._all.fullmatch(doubled) else self

    def may_pad_numbers(self) -> bool:
        """Whether a field may begin like 007 or +44, which a parser of integers would not keep."""
        for part in self._chunks(overlap=2):
            begins = (part[:-2] == self._mark[0]) | (part[:-2] <= ord('"'))
            if (begins & (part[1:-1] == ord("0")) & (part[2:] - ord("0") < 10)).any():
                return True
        return b"+" in self.data

    def locate(self, frame: pl.DataFrame, skip: int) -> Ints | None:
        """The bounds of the rows, if they add up to the file."""
        if skip + frame.height == self.line_count:
            return np.arange(skip + 1, self.line_count + 2)
        spans = np.ones(frame.height, np.int64)
        for cells in _texts(frame):
            spans += cells.str.count_matches("\n", literal=True).fill_null(0).to_numpy()
        bounds = np.cumsum(np.concatenate([[skip + 1], spans]))
        return bounds if bounds[-1] == self.line_count + 1 and self.broken_row(bounds) is None else None

    def broken_row(self, bounds: Ints) -> int | None:
        """The first row of several lines whose quotes do not close where fields end."""
        rows = np.flatnonzero(np.diff(bounds) > 1).tolist()
        return next((row for row in rows if not self._one.fullmatch(self._source(bounds, row))), None)

    def short_rows(self, frame: pl.DataFrame, bounds: Ints, needed: int) -> list[int]:
        """The rows with fewer than `needed` fields, given that none has more than the frame has columns."""
        lacks_last = frame.to_series(needed - 1).alias("").is_null()
        if needed < 2 or not lacks_last.any():
            return []
        above = re.match(rb"(?:[^\n]*+\n){%d}" % (bounds[0] - 1), self.data)
        between = self._count(self._mark) - (above[0].count(self._mark) if above else 0)
        for cells in _texts(frame) if b'"' in self.data else ():
            between -= int(cells.str.count_matches(self.separator, literal=True).sum())
        if between == frame.height * (frame.width - 1):
            return []
        return [
            row
            for row in lacks_last.arg_true()
            if self._quoted_field.sub(b"", self._source(bounds, row)).count(self._mark) < needed - 1
        ]

    def quoted_blanks(self, frame: pl.DataFrame, bounds: Ints) -> list[int]:
        """The rows of a lone column that are written as "", which is how CSV tells them from blank lines."""
        empty = frame.to_series().alias("").is_null().arg_true() if frame.width == 1 else ()
        return [row for row in empty if b'"' in self._source(bounds, row)]

    def ends_in_blank_line(self) -> bool:
        return self.data.count(b"\n", len(self.data.rstrip())) > 1

    def swallowed_rows(self, frame: pl.DataFrame, bounds: Ints) -> list[str]:
        """Two stray quotes are valid CSV. What gives them away is that the lines between read as rows."""
        known: list[set[str]] = []
        for row in np.flatnonzero(np.diff(bounds) > 1).tolist() if frame.width > 1 else ():
            lines = [
                line.split(self._mark) for line in self._source(bounds, row).splitlines() if line.strip()
            ]
            if len(lines) < 2 or any(len(fields) != frame.width for fields in lines):
                continue
            known = known or [set(cells.head(10_000).cast(pl.String).drop_nulls()) for cells in frame]
            columns = (
                [clean_text(field.decode()) for field in column] for column in zip(*lines, strict=True)
            )
            fitting = sum(
                all(text in seen or not is_word(text) for text in column)
                for column, seen in zip(columns, known, strict=True)
            )
            if 2 * fitting >= frame.width - 1:
                return [
                    f"A quote that opens on line {bounds[row]} makes one row of {len(lines):,} lines "
                    'that each look like a row. If they are, remove it, or write it as "" inside quotes.'
                ]
        return []

    @cached_property
    def _line_starts(self) -> Ints:
        ends = [np.flatnonzero(part == ord("\n")) + at * _CHUNK + 1 for at, part in enumerate(self._chunks())]
        return np.concatenate([[0], *ends, [len(self.data)] * 2])

    def _source(self, bounds: Ints, row: int) -> bytes:
        return self.data[self._line_starts[bounds[row] - 1] : self._line_starts[bounds[row + 1] - 1]]

    def _count(self, byte: bytes) -> int:
        """NumPy counts three times as fast as `bytes` does."""
        return sum(int(np.count_nonzero(part == byte[0])) for part in self._chunks())

    def _chunks(self, overlap: int = 0) -> Iterator[Bytes]:
        everything = np.frombuffer(self.data, np.uint8)
        return (everything[start : start + _CHUNK + overlap] for start in range(0, len(everything), _CHUNK))


def _texts(frame: pl.DataFrame) -> list[pl.Series]:
    return [cells for cells in columns_of(frame).values() if cells.dtype == pl.String]
