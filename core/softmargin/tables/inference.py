"""Proposes a type for each column of a grid."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from softmargin.errors import InvalidInputError
from softmargin.tables import dates, numbers
from softmargin.tables.cells import clean_text, count_of, is_missing, is_missing_quantity, quote
from softmargin.tables.column_cells import Dialect
from softmargin.tables.grid import Grid, columns_of
from softmargin.tables.notation import Notation, Quantity, parse_cell
from softmargin.tables.options import ReadOptions
from softmargin.tables.series import parse_series
from softmargin.tables.table import Column, Table

_SAMPLE = 500
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+( ?[^\W\d_]{2,12}| [^\W\d_]| ?°[CF]?| [^\W\d_]{1,4}/[^\W\d_]{1,4})")


@dataclass(frozen=True)
class _Hunch:
    """What a sample of a text column suggests."""

    quantity: Quantity
    texts: list[str]  # tidied, distinct and without the unit
    unit: str = ""
    decimal: str | None = None
    day_first: bool | None = None


def build_table(grid: Grid, options: ReadOptions, *, for_model: bool) -> Table:
    """With `for_model`, a model's schema will settle what the table leaves open, so nothing is refused."""
    named = columns_of(grid.frame)
    undeclared = {name: cells for name, cells in named.items() if name not in grid.categorical}
    hunches = {name: hunch for name, cells in undeclared.items() if (hunch := _find_hunch(cells))}
    decimal, day_first = _habits(grid, list(hunches.values()), options)
    columns, warnings = [], list(grid.warnings)
    for name, cells in named.items():
        if name in grid.categorical:
            columns.append(Column(name, "category", cells.null_count()))
            continue
        if (hunch := hunches.get(name)) is None:
            columns.append(
                _typed_column(name, cells) if cells.dtype != pl.String else _word_column(name, cells)
            )
            continue
        notation = Notation(
            thousands=numbers.thousands_mark(hunch.decimal or decimal, hunch.texts),
            day_first=day_first if hunch.day_first is None else hunch.day_first,
            unit=hunch.unit,
        )
        if for_model:
            columns.append(Column(name, hunch.quantity, cells.null_count(), notation))
            continue
        _refuse_ambiguity(name, cells, hunch, notation, grid.separator)
        column, doubts = _quantity_column(name, cells, hunch, notation)
        columns.append(column)
        warnings += doubts
    dialect = (
        Dialect(options.decimal, options.day_first, grid.separator, not grid.typed) if for_model else None
    )
    return Table(grid.frame, columns, warnings, grid.typed, grid.mixed, grid.by_position, dialect)


def _find_hunch(cells: pl.Series) -> _Hunch | None:
    if cells.dtype != pl.String:
        return None
    present = cells.drop_nulls()
    if len(present) > _SAMPLE:  # drawn at random, since a stride can fall in step with the rows
        present = present.gather(np.random.default_rng(0).integers(len(present), size=_SAMPLE))
    if len(present) and present.cast(pl.Float64, strict=False).is_finite().sum() == len(present):
        texts = present.unique(maintain_order=True).to_list()  # all plain, so none needs parsing in Python
        shows_point = any(numbers.decimal_mark([text]) for text in texts)
        return _Hunch("number", texts, decimal="." if shows_point else None)
    tidied = ((clean_text(text), count) for text, count in Counter(present.to_list()).items())
    sample = [(text, count) for text, count in tidied if not is_missing_quantity(text)]
    unit = _shared_unit([text for text, _ in sample])

    def is_mostly(quantity: Quantity) -> bool:
        lenient = Notation(day_first=True, unit=unit)
        read = sum(count for text, count in sample if parse_cell(text, quantity, lenient) is not None)
        return 2 * read > sum(count for _, count in sample)

    if is_mostly("number"):
        texts = [text.removesuffix(unit) for text, _ in sample]
        return _Hunch("number", texts, unit, decimal=numbers.decimal_mark(texts))
    if is_mostly("date"):
        # One date anywhere can show the order, so look at all that do not begin with the year.
        texts = list(map(clean_text, cells.filter(cells.str.contains(r"^\d\d?[/-]")).unique().sort()))
        return _Hunch("date", texts, day_first=dates.shows_day_first(texts))
    return None


def _shared_unit(texts: list[str]) -> str:
    """The `kg` of a column of `12 kg` and `7.5 kg`. With several units, or few values, there is none."""
    units = [match[1].strip() for match in map(_WITH_UNIT.fullmatch, texts) if match]
    return units[0] if len(set(units)) == 1 and len(units) > max(3, len(texts) / 2) else ""


def _habits(grid: Grid, hunches: list[_Hunch], options: ReadOptions) -> tuple[str | None, bool | None]:
    """The decimal mark and the order of dates for columns that do not show their own."""
    marks = {hunch.decimal for hunch in hunches} - {None}
    orders = {hunch.day_first for hunch in hunches} - {None}
    if grid.separator and pl.Float64 in grid.frame.dtypes:
        marks.add(".")
    decimal = marks.pop() if len(marks) == 1 and not grid.typed else None
    day_first = orders.pop() if len(orders) == 1 and not grid.typed else None
    return options.decimal or decimal, day_first if options.day_first is None else options.day_first


def _refuse_ambiguity(
    name: str, cells: pl.Series, hunch: _Hunch, notation: Notation, separator: str | None
) -> None:
    if hunch.quantity == "date" and notation.day_first is None:
        doubtful = (text for text in hunch.texts if dates.reads_two_ways(text))
        remedy = "the day or the month may come first. Set `day_first` to true or false"
    elif hunch.quantity == "number" and notation.thousands is None and separator != ",":
        # Files with semicolons come from places where a point may group thousands.
        doubtful = (text for text in hunch.texts if numbers.reads_two_ways(text))
        doubtful = (text for text in doubtful if "," in text or separator == ";")
        remedy = "the mark may be decimal or may group thousands. Set `decimal` to '.' or ','"
    else:
        return
    if text := next(doubtful, None):
        row = cells.str.contains(text.split()[0], literal=True).arg_max()
        raise InvalidInputError(f"Column {quote(name)} holds {quote(text)} in row {row}, where {remedy}.")


def _quantity_column(
    name: str, cells: pl.Series, hunch: _Hunch, notation: Notation
) -> tuple[Column, list[str]]:
    """A column of mostly numbers or dates keeps that type if the other cells look like slips."""
    if hunch.quantity == "number":
        notation = Notation(thousands=",", unit=notation.unit).updated(Notation(notation.thousands))
    values, strays = parse_series(cells, hunch.quantity, notation)
    missing = int(np.count_nonzero(np.isnan(values)))
    column = Column(name, hunch.quantity, missing, notation, len(strays))
    if not len(strays):
        return column, []
    words = cells.gather(strays)
    found = (
        f"Column {quote(name)} holds {hunch.quantity}s and {count_of(len(strays), 'other value')}, "
        f"such as {quote(words[0])} in row {strays[0]}."
    )
    if _are_slips(words, len(cells) - missing, hunch):
        return column, [f"{found} Those count as missing; list the column in `categorical` to keep them."]
    column = _word_column(name, cells)
    return column, [f"{found} It is read as {'categories' if column.type == 'category' else 'text'}."]


def _are_slips(words: pl.Series, readable: int, hunch: _Hunch) -> bool:
    is_padded = hunch.quantity == "number" and any(re.fullmatch(r"0\d+", text) for text in hunch.texts)
    if is_padded and words.str.contains(r"\d").any():
        return False  # codes, such as 007 and A12
    is_rare = len(words) <= max(readable / 9, 1 if readable >= 3 else 0)
    return is_rare or (words.n_unique() <= 5 and len(hunch.texts) > 20)


def _typed_column(name: str, cells: pl.Series) -> Column:
    if cells.dtype == pl.Boolean:
        return Column(name, "category", cells.null_count())
    if cells.dtype in (pl.Date, pl.Datetime):
        return Column(name, "date", cells.null_count())
    may_hold_nan = cells.dtype.is_float() and math.isnan(cells.sum())
    return Column(name, "number", cells.null_count() + (int(cells.is_nan().sum()) if may_hold_nan else 0))


def _word_column(name: str, cells: pl.Series) -> Column:
    """Categories, unless too many values occur only once for anything to be learned from them."""
    tally = cells.drop_nulls().rename("text").value_counts()
    short = tally.filter(pl.col("text").str.len_bytes() <= 8)["text"].to_list()
    tally = tally.filter(
        ~pl.col("text").is_in(pl.Series(list(filter(is_missing, short)), dtype=pl.String).implode())
    )
    present, once = int(tally["count"].sum()), int((tally["count"] == 1).sum())
    is_text = once >= 10 and once > present * (0.1 if _are_sentences(tally["text"]) else 0.5)
    return Column(name, "text" if is_text else "category", len(cells) - present)


def _are_sentences(texts: pl.Series) -> bool:
    return int(texts.str.count_matches(" ", literal=True).sum()) >= 5 * len(texts)
