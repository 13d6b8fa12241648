"""Takes out of a text file or a sheet what is no part of its table, and says what that was."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from softmargin.arrays import Ints
from softmargin.errors import InvalidInputError
from softmargin.tables.cells import cell_text, clean_text, count_of, quote
from softmargin.tables.grid import Grid, columns_of, take_rows
from softmargin.tables.layout import Layout, is_word
from softmargin.tables.notation import Notation, parse_cell

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_AROUND_NAMES = '\ufeff"'  # a second file's byte order mark hides the quote that follows it
_MOST_NOTES = 5


@dataclass
class _Rows:
    frame: pl.DataFrame
    lines: Ints
    warnings: list[str]
    skipped: bool

    def drop(self, rows: Ints, warning: str | None = None) -> None:
        is_kept = np.ones(self.frame.height, bool)
        is_kept[rows] = False
        self.frame, self.lines = self.frame.filter(is_kept), self.lines[is_kept]
        if warning:
            self.warnings.append(warning)
            self.skipped = True


def trim(frame: pl.DataFrame, layout: Layout, lines: Ints, meant: Sequence[int] = ()) -> Grid:
    """`lines` has the line of each row. The rows in `meant` stay although they are empty."""
    rows = _Rows(frame, lines, list(layout.warnings), layout.skipped)
    _drop_repeated_headers(rows, layout)
    _drop_spare_columns(rows, layout)
    _drop_empty_rows(rows, lines[list(meant)])
    _drop_notes(rows)
    _drop_totals(rows)
    return Grid(rows.frame, rows.warnings, typed=False, lines=rows.lines, skipped=rows.skipped)


def empty_rows(frame: pl.DataFrame) -> pl.Series:
    return frame.select(pl.all_horizontal(pl.all().is_null()).alias("")).to_series()


def _plain(cell: object) -> str:
    return clean_text(cell_text(cell)).strip(_AROUND_NAMES).lower()


def _drop_repeated_headers(rows: _Rows, layout: Layout) -> None:
    """Files that were joined end to end have their header between the parts."""
    header, columns = list(map(_plain, layout.header)), list(columns_of(rows.frame).values())
    words = [at for at, name in enumerate(header) if is_word(name)]
    if not words or any(columns[at].dtype != pl.String for at in words):
        return
    names, candidates = [header[at] for at in words], np.arange(rows.frame.height)
    for at in words:
        texts = columns[at].gather(candidates).str.strip_chars(_AROUND_NAMES).str.to_lowercase()
        candidates = candidates[texts.is_in(names).fill_null(False).to_numpy()]
        if not len(candidates):
            return
    repeated = []
    for row, cells in zip(candidates.tolist(), take_rows(rows.frame, candidates).iter_rows(), strict=True):
        if (found := list(map(_plain, cells))) == header:
            repeated.append(row)
        elif sorted(found) == sorted(header):
            raise InvalidInputError(
                f"Line {rows.lines[row]} repeats the header in another order. "
                "Put the columns of every part in one order."
            )
    if repeated:
        times, line = count_of(len(repeated), "time"), rows.lines[repeated[0]]
        rows.drop(np.array(repeated), f"Skipped the header, which is repeated {times}, first on line {line}.")


def _drop_spare_columns(rows: _Rows, layout: Layout) -> None:
    """Those that are empty, and those past the header's end with only a stray value or a few."""
    last_named = max((at for at, name in enumerate(layout.header) if name), default=rows.frame.width)
    kept, strays = [], []
    for at, cells in enumerate(rows.frame):
        filled = len(cells) - cells.null_count()
        is_stray = at > last_named and filled <= max(len(cells) / 50, len(cells) > 2)
        if cells.name not in layout.spare or (filled and not is_stray):
            kept.append(cells)
        elif filled:
            strays.append(cells.alias(""))
    rows.frame = pl.DataFrame(kept) if kept else rows.frame
    if strays:
        count, row = sum(cells.count() for cells in strays), strays[0].is_not_null().arg_max() or 0
        rows.warnings.append(
            f"Left out {count_of(count, 'value')} past the last named column, such as "
            f"{quote(strays[0][row])} on line {rows.lines[row]}. Check the other values of that row."
        )


def _drop_empty_rows(rows: _Rows, kept_lines: Ints) -> None:
    """One within the table may have been meant as missing values. Those at the end are nothing."""
    if not all(cells.has_nulls() for cells in rows.frame):
        return
    is_empty = empty_rows(rows.frame).to_numpy() & ~np.isin(rows.lines, kept_lines)
    empty, warning = np.flatnonzero(is_empty), None
    if within := np.count_nonzero(empty < np.flatnonzero(~is_empty).max(initial=0)):
        warning = (
            f"Skipped {count_of(int(within), 'empty row')}, first where row {empty[0]} would be, on line "
            f"{rows.lines[empty[0]]}. To keep a row with no values, write NA in it."
        )
    if len(empty):
        rows.drop(empty, warning)


def _drop_notes(rows: _Rows) -> None:
    """Words alone in the first column of the last rows, below a gap or below numbers."""
    frame, lines, top = rows.frame, rows.lines, rows.frame.height
    if frame.width < 3 or frame.dtypes[0] != pl.String:
        return
    while top > max(2, frame.height - _MOST_NOTES):
        first, *others = frame.row(top - 1)
        if any(cell is not None for cell in others) or " " not in first or not is_word(first):
            break
        top -= 1
    if top < frame.height and (
        lines[top] > lines[top - 1] + 1 or not is_word(frame.item(top - 1, 0) or "gap")
    ):
        count = count_of(frame.height - top, "line")
        rows.drop(np.arange(top, frame.height), f"Skipped {count} below the table, from line {lines[top]}.")


def _drop_totals(rows: _Rows) -> None:
    frame = rows.frame
    if frame.height < 3 or frame.width < 2:
        return
    first, *others = frame.row(-1)
    if not (isinstance(first, str) and _TOTAL.fullmatch(first)):
        return
    only_numbers = all(parse_cell(cell, "number", Notation()) is not None for cell in others)
    if only_numbers and (frame.to_series().alias("") == first).sum() == 1:
        rows.drop(np.array([-1]), f"The last row, on line {rows.lines[-1]}, holds totals, and was skipped.")
