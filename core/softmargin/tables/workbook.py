"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.cells import cell_text, quote, quote_some
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.layout import HEAD_ROWS, find_layout, trim
from softmargin.tables.names import match_names
from softmargin.tables.options import ReadOptions
from softmargin.tables.series import series_of

_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^>/]{0,200}>""")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def read_workbook(data: bytes, options: ReadOptions, limits: Limits, expected: Sequence[str] | None) -> Grid:
    try:
        _check_size(data, limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet, warnings = _choose_sheet(book, options.sheet)
        rows = sheet.to_python(empty_as_none=True)
    except InvalidInputError:
        raise
    except (CalamineError, *_ZIP_ERRORS) as error:
        raise MalformedInputError(f"The file is not a readable xlsx workbook: {error}.") from error
    head = [list(map(cell_text, row)) for row in rows[:HEAD_ROWS]]
    if not any(cell.strip() for row in head for cell in row):
        raise InvalidInputError(f"Sheet {quote(sheet.name)} is empty. Name another in `sheet`.")
    layout = find_layout(head, options.header, expected)
    body = rows[layout.start :]
    columns = {name: _column([row[at] for row in body]) for at, name in enumerate(layout.names)}
    frame, notes = trim(strip_cells(pl.DataFrame(columns)), layout)
    return Grid(frame, warnings + notes, typed=False)


def _check_size(data: bytes, limits: Limits) -> None:
    """A sheet is loaded as a full rectangle, so two cells far apart can ask for any amount of memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(sum(part.file_size for part in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise InvalidInputError("The file is a zip archive, but no xlsx workbook. Send the table itself.")
        for part in archive.infolist():
            with archive.open(part) as stream:
                height, width, tail = 0, 0, b""
                while chunk := stream.read(2**22):
                    if cells := _FILLED_CELL.findall(tail + chunk):
                        letters, numbers = zip(*cells, strict=True)
                        height = max(height, *map(int, set(numbers)))
                        width = max(width, *map(_column_number, set(letters)))
                        limits.check_shape(height - HEAD_ROWS, width)
                    tail = chunk[-256:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> tuple[CalamineSheet, list[str]]:
    """The sheet asked for, or else the first visible one that has the shape of a table."""
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        if name := match_names([wanted], names)[0] or by_number.get(wanted):
            return load(name), []
        raise InvalidInputError(f"There is no sheet {quote(wanted)}. The sheets are {quote_some(names, 20)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise InvalidInputError("The workbook has no visible sheet. Name one in `sheet`.")
    tables = (sheet for sheet in map(load, visible) if min(sheet.height, sheet.width) > 1)
    chosen = next(tables, None) or load(visible[0])
    if chosen.name == visible[0] and next(tables, None) is None:
        return chosen, []
    return chosen, [f"Read sheet {quote(chosen.name)} of {quote_some(visible)}. Set `sheet` for another."]


def _column(values: list[Any]) -> pl.Series:
    """A sheet stores every number as a float, whole ones too."""
    cells = series_of(values)
    is_whole = cells.dtype.is_float() and ((cells == cells.floor()) & (cells.abs() < 2**53)).all()
    return cells.cast(pl.Int64) if is_whole else cells
