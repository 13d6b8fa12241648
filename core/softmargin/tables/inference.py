"""Proposes a type for each column of a grid."""

import math
import re

import numpy as np
import polars as pl
from msgspec.structs import replace

from softmargin.errors import InvalidInputError
from softmargin.tables import codes, dates, numbers
from softmargin.tables.cells import cell_text, count_of, is_missing, quote
from softmargin.tables.column_cells import Dialect
from softmargin.tables.evidence import (
    Evidence,
    complete_date_notation,
    complete_number_notation,
    find_evidence,
)
from softmargin.tables.grid import Grid, columns_of, describe_row
from softmargin.tables.names import name_words
from softmargin.tables.notation import Notation
from softmargin.tables.options import ReadOptions
from softmargin.tables.series import parse_series
from softmargin.tables.table import Column, Table

_DATE_NAME = re.compile(r"\b(date|birthdate|dob|datum|fecha|born|signed|signup|created|opened)\b|ed (at|on)$")


def build_table(grid: Grid, options: ReadOptions, *, for_model: bool, is_document: bool) -> Table:
    """With `for_model`, a model's schema will settle what the table leaves open, so nothing is refused."""
    named = columns_of(grid.frame)
    undeclared = (name for name in named if name not in grid.categorical)
    evidence = {
        name: found for name in undeclared if (found := find_evidence(named[name], options.day_first))
    }
    decimal, day_first = _habits(grid, list(evidence.values()), options)
    coded = set() if for_model else _coded_columns(grid, named, evidence)
    columns, warnings = [], list(grid.warnings)
    for name, cells in named.items():
        if (found := evidence.get(name)) is None or name in coded:
            columns.append(_plain_column(name, cells, name in grid.categorical, for_model))
            continue
        notation = Notation(
            thousands=numbers.thousands_mark(found.decimal or decimal, found.texts),
            day_first=day_first if found.day_first is None else found.day_first,
            year_first=found.year_first,
            unit=found.unit,
        )
        if for_model:
            columns.append(Column(name, found.quantity, cells.null_count(), notation))
            continue
        _refuse_ambiguity(name, cells, found, notation, grid)
        column, column_warnings = _quantity_column(name, cells, found, notation, grid)
        columns.append(column)
        warnings += column_warnings
    dialect = (
        Dialect(options.decimal, options.day_first, grid.separator, is_document, grid.typed)
        if for_model
        else None
    )
    if not for_model:
        columns = [_by_meaning(column, named[column.name]) for column in columns]
    described = grid.typed, grid.mixed, grid.by_position, dialect, grid.lines, grid.skipped
    return Table(grid.frame, columns, warnings, *described, styles=grid.styles)


def _habits(grid: Grid, evidence: list[Evidence], options: ReadOptions) -> tuple[str | None, bool | None]:
    """The decimal mark and the order of dates for columns that do not show their own."""
    marks = {found.decimal for found in evidence} - {None}
    orders = {found.day_first for found in evidence} - {None}
    if grid.separator and pl.Float64 in grid.frame.dtypes:
        marks.add(".")
    decimal = marks.pop() if len(marks) == 1 and not grid.typed else None
    day_first = orders.pop() if len(orders) == 1 and not grid.typed else None
    return options.decimal or decimal, day_first if options.day_first is None else options.day_first


def _coded_columns(grid: Grid, named: dict[str, pl.Series], evidence: dict[str, Evidence]) -> set[str]:
    """The columns that look like numbers, but are spelled as codes or typed as text."""
    numeric = [name for name, found in evidence.items() if found.quantity == "number"]
    spelled = {name for name in numeric if codes.are_spelled_as_codes(named[name])}
    typed = [name for name in numeric if name not in spelled and grid.is_typed_as_text(name)]
    texts = {name for name in typed if not codes.are_quoted_amounts(named[name])}
    # A writer that puts every number in quotes says nothing by them.
    has_numbers = any(dtype.is_numeric() for dtype in grid.frame.dtypes)
    quotes_all = not has_numbers and (len(texts) < len(typed) or len(typed) > 2)
    return spelled if quotes_all else spelled | texts


def _by_meaning(column: Column, cells: pl.Series) -> Column:
    """Numbers may yet be codes, or dates that lost their format in a spreadsheet."""
    if column.type != "number" or cells.dtype == pl.Duration:
        return column
    says_date = _DATE_NAME.search(name_words(column.name))
    is_long = any(re.fullmatch(r"[0-9]{8,}", cell_text(cell)) for cell in cells.head(20).to_list())
    if not (says_date or is_long or codes.names_a_code(column.name)):
        return column
    values = parse_series(cells, "number", column.notation).values
    present = values[~np.isnan(values)]
    first, last = dates.USUAL_SERIALS
    if says_date and len(present) and first <= present.min() <= present.max() <= last:
        dated = replace(column, type="date", notation=Notation(numeric_dates=True))
        if np.isnan(parse_series(cells, "date", dated.notation).values).sum() <= column.missing:
            return dated
    exact = cells.drop_nulls().to_numpy() if cells.dtype in (pl.Int64, pl.UInt64) else present
    if not column.strays and codes.are_whole_codes(column.name, exact):
        return Column(column.name, "category", column.missing)
    return column


def _refuse_ambiguity(name: str, cells: pl.Series, found: Evidence, notation: Notation, grid: Grid) -> None:
    if found.quantity == "date" and notation.day_first is None and not notation.year_first:
        doubtful = (text for text in found.texts if dates.reads_two_ways(text))
        remedy = "the day or the month may come first. Set `day_first` to true or false"
    elif found.quantity == "number" and notation.thousands is None:
        if grid.separator == "," and not numbers.decimal_marks(found.texts):
            return
        # Files with semicolons come from places where a point may group thousands.
        doubtful = (text for text in found.texts if numbers.reads_two_ways(text))
        doubtful = (text for text in doubtful if "," in text or grid.separator == ";")
        remedy = "the mark may be decimal or may group thousands. Set `decimal` to '.' or ','"
    else:
        return
    if text := next(doubtful, None):
        place = describe_row(cells.str.contains(text.split()[0], literal=True).arg_max() or 0, grid.lines)
        raise InvalidInputError(f"Column {quote(name)} holds {quote(text)} in {place}, where {remedy}.")


def _quantity_column(
    name: str, cells: pl.Series, found: Evidence, notation: Notation, grid: Grid
) -> tuple[Column, list[str]]:
    """A column of mostly numbers or dates keeps that type if the other cells look like slips."""
    if found.quantity == "number":
        notation, warnings = complete_number_notation(name, cells, found.texts, notation)
    else:
        notation, warnings = complete_date_notation(name, found.texts, notation)
    values, strays = parse_series(cells, found.quantity, notation)
    if found.quantity == "date" and any(map(dates.parse_numeric_date, cells.gather(strays).unique())):
        notation = replace(notation, numeric_dates=True)
        values, strays = parse_series(cells, "date", notation)
    missing = int(np.count_nonzero(np.isnan(values)))
    column = Column(name, found.quantity, missing, notation, len(strays))
    if not len(strays):
        return column, warnings
    words = cells.gather(strays)
    said = (
        f"Column {quote(name)} holds {found.quantity}s and {count_of(len(strays), 'other value')}, "
        f"such as {quote(words[0])} in {describe_row(int(strays[0]), grid.lines)}."
    )
    if _are_slips(words, len(cells) - missing, found):
        advice = "Those count as missing; list the column in `categorical` to keep them."
        return column, [*warnings, f"{said} {advice}"]
    column = _word_column(name, cells)
    return column, [f"{said} It is read as {'categories' if column.type == 'category' else 'text'}."]


def _are_slips(words: pl.Series, readable: int, found: Evidence) -> bool:
    if found.quantity == "number":
        is_padded = any(re.fullmatch(r"0\d+", text) for text in found.texts)
        lettered = words.filter(words.str.contains(r"^[A-Za-z]{1,3}-?[0-9.]+$"))
        if (is_padded and words.str.contains(r"\d").any()) or lettered.n_unique() >= 5:
            return False  # codes, such as 007 beside A12, or 414 beside V57 and E888
    is_rare = len(words) <= max(readable / 9, 1 if readable >= 3 else 0)
    return is_rare or (words.n_unique() <= 5 and len(found.texts) > 20)


def _plain_column(name: str, cells: pl.Series, is_declared: bool, for_model: bool) -> Column:
    if cells.dtype == pl.String and not for_model:
        column = _word_column(name, cells)
        return replace(column, type="category") if is_declared else column
    if is_declared or cells.dtype in (pl.Boolean, pl.String):
        return Column(name, "category", cells.null_count())
    if cells.dtype in (pl.Date, pl.Datetime):
        return Column(name, "date", cells.null_count())
    may_hold_nan = cells.dtype.is_float() and math.isnan(cells.sum())
    return Column(name, "number", cells.null_count() + (int(cells.is_nan().sum()) if may_hold_nan else 0))


def _word_column(name: str, cells: pl.Series) -> Column:
    """Categories, unless too many values occur only once for anything to be learned from them."""
    tally = cells.drop_nulls().rename("text").value_counts()
    spelled = sorted(filter(is_missing, tally.filter(pl.col("text").str.len_bytes() <= 8)["text"].to_list()))
    literals = codes.find_literals(spelled, tally["text"], cells.has_nulls())
    absent = pl.Series([text for text in spelled if text not in literals], dtype=pl.String)
    tally = tally.filter(~pl.col("text").is_in(absent.implode()))
    present, once = int(tally["count"].sum()), int((tally["count"] == 1).sum())
    is_text = once >= 10 and once > present * (0.1 if _are_sentences(tally["text"]) else 0.5)
    return Column(name, "text" if is_text else "category", len(cells) - present, literals=literals)


def _are_sentences(texts: pl.Series) -> bool:
    return int(texts.str.count_matches(" ", literal=True).sum()) >= 5 * len(texts)
