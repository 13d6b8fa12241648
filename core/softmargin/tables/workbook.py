"""Excel workbooks."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from softmargin.errors import InvalidInputError, MalformedInputError
from softmargin.limits import Limits
from softmargin.tables.cells import cell_text, quote, quote_some
from softmargin.tables.grid import Grid, strip_cells
from softmargin.tables.layout import HEAD_ROWS, find_layout
from softmargin.tables.names import match_names
from softmargin.tables.number_styles import BARE
from softmargin.tables.options import ReadOptions
from softmargin.tables.series import series_of
from softmargin.tables.sheet_survey import Package
from softmargin.tables.trimming import trim

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def read_workbook(data: bytes, options: ReadOptions, limits: Limits, expected: Sequence[str] | None) -> Grid:
    try:
        sheet, warnings = _load_sheet(data, options.sheet, limits)
        rows = sheet.to_python(empty_as_none=True)
    except InvalidInputError:
        raise
    except (CalamineError, KeyError, ParseError, *_ZIP_ERRORS) as error:
        raise MalformedInputError(f"The file is not a readable xlsx workbook: {error}.") from error
    merged = _merged_ranges(sheet)
    for top, bottom, left, _ in merged:
        for row in rows[top + 1 : bottom]:
            row[left] = rows[top][left]
    head = [list(map(cell_text, row)) for row in rows[:HEAD_ROWS]]
    if not any(cell.strip() for row in head for cell in row):
        raise InvalidInputError(f"Sheet {quote(sheet.name)} is empty. Name another in `sheet`.")
    layout = find_layout(head, options.header, expected)
    for top, bottom, left, right in merged:  # only now, since a title or a heading must not fill its row
        for row in rows[max(top, layout.start) : bottom]:
            if right - left > 1 and row.count(None) < len(row) - 1:
                row[left:right] = [row[left]] * (right - left)
    body, columns, texts = rows[layout.start :], {}, set()
    for at, name in enumerate(layout.names):
        values = [row[at] for row in body]
        columns[name] = _column(values)
        if {str, type(None)}.issuperset(map(type, values)):
            texts.add(name)
    lines = np.arange(layout.start, len(rows)) + (sheet.start or (0, 0))[0] + 1
    grid = trim(strip_cells(pl.DataFrame(columns)), layout, lines)
    return replace(grid, warnings=warnings + grid.warnings, texts=texts, styles=dict.fromkeys(columns, BARE))


def _load_sheet(data: bytes, wanted: str | None, limits: Limits) -> tuple[CalamineSheet, list[str]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InvalidInputError("The file is a zip archive, but no xlsx workbook. Send the table itself.")
        package = Package(archive, limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name, warnings = _choose_sheet(book, package, wanted)
        warnings += package.survey(name).warnings(package.awaits_calculation)
    return book.get_sheet_by_name(name, load_merged_cells=True), warnings


def _choose_sheet(book: CalamineWorkbook, package: Package, wanted: str | None) -> tuple[str, list[str]]:
    """The sheet asked for, or else the first visible one that has the shape of a table."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        if name := match_names([wanted], names)[0] or by_number.get(wanted):
            return name, []
        raise InvalidInputError(f"There is no sheet {quote(wanted)}. The sheets are {quote_some(names, 20)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise InvalidInputError("The workbook has no visible sheet. Name one in `sheet`.")
    tables = filter(package.holds_table, visible)
    chosen = next(tables, visible[0])
    if chosen == visible[0] and next(tables, None) is None:
        return chosen, []
    return chosen, [f"Read sheet {quote(chosen)} of {quote_some(visible)}. Set `sheet` for another."]


def _merged_ranges(sheet: CalamineSheet) -> list[tuple[int, int, int, int]]:
    """Each one's rows and columns as a start and a stop, cut to the cells that were read."""
    row, column = sheet.start or (0, 0)
    ranges, area = [], 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        top, bottom = top - row, min(bottom - row + 1, sheet.height)
        left, right = left - column, min(right - column + 1, sheet.width)
        if 0 <= top < bottom and 0 <= left < right:
            ranges.append((top, bottom, left, right))
            area += (bottom - top) * (right - left)
    if area > sheet.height * sheet.width:
        raise MalformedInputError(f"The merged cells of sheet {quote(sheet.name)} overlap. Unmerge them.")
    return ranges


def _column(values: list[Any]) -> pl.Series:
    """A sheet stores every number as a float, whole ones too."""
    cells = series_of(values)
    is_whole = cells.dtype.is_float() and ((cells == cells.floor()) & (cells.abs() < 2**53)).all()
    return cells.cast(pl.Int64) if is_whole else cells
