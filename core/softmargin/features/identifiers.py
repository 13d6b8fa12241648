"""Tells ids and row numbers from features. Distinct values alone prove nothing: prices have them too."""

import re
from typing import NamedTuple

import numpy as np

from softmargin.features.wording import holds_text
from softmargin.tables.names import is_numbered, name_words
from softmargin.tables.table import Column, Table

_FEWEST_ROWS = 10
_SAMPLE = 200
_WORDS_BEYOND_A_NAME = 3  # a saved index may hold names such as Mazda RX4 Wag, but no sentences
_ID_WORD = re.compile(
    r"^id\b|\b(id|uid|uuid|guid|identifier)$"
    r"|^(customer|cust|client|user|member|patient|passenger|employee|account|order|transaction|record|row)id$"
)
# These also end the names of measurements, so they count only where no value repeats.
_SERIAL_WORD = re.compile(r"\b(no|nr|num|number|key|code)$|^(index|idx|row|rownames|rownum|serial|pk)$")
_SAVED_INDEX = re.compile(r"unnamed 0( \d)?|index level \d|#")
_CALENDAR_WORD = r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"


class Identifier(NamedTuple):
    reason: str
    names_rows: bool  # whether it tells the rows apart well enough to be echoed with them
    by_name: bool


def find_identifier(table: Table, column: Column) -> Identifier | None:
    cells, words = table.cells(column.name), name_words(column.name)
    is_first = column is table.columns[0]
    is_unnamed = is_first and is_numbered(column.name) and not all(map(is_numbered, table.names))
    if is_unnamed and column.type == "text" and holds_text(table, column, _WORDS_BEYOND_A_NAME):
        return None
    says_id = is_unnamed or bool(_ID_WORD.search(words) or _SAVED_INDEX.fullmatch(words))
    if column.type == "date" or table.has_fractions(column.name, np.arange(min(table.rows, _SAMPLE))):
        return None
    if says_id or _SERIAL_WORD.search(words) or column.type == "text":
        distinct = cells.n_unique()
        is_unique = distinct == table.rows
        if says_id and (is_unique or distinct > max(table.rows / 2, _FEWEST_ROWS)):
            return Identifier("id", distinct >= 0.9 * table.rows, by_name=True)
        if is_unique and table.rows >= _FEWEST_ROWS and not _may_be_words(table, column):
            is_unread = not _SERIAL_WORD.search(words) and is_unread_quantity(table, column)
            return None if is_unread else Identifier("id", names_rows=True, by_name=True)
    if _is_saved_index(table, column, words, is_unnamed):
        return Identifier("row number", names_rows=cells.n_unique() == table.rows, by_name=False)
    if column.type == "number" and table.rows >= _FEWEST_ROWS and _counts_rows(table, column, is_first):
        return Identifier("row number", names_rows=True, by_name=False)
    return None


def is_unread_quantity(table: Table, column: Column) -> bool:
    """Whether text is numbers or dates in a form that is not read: its digits come in a few shapes."""
    if column.type != "text":
        return False
    cells = table.cells(column.name).drop_nulls().head(_SAMPLE)
    if cells.str.contains(
        r"^(\+?[0-9]+|[0-9+() -]{9,}|\+[0-9 ]{9}.*)$"
    ).all():  # serial numbers and telephones
        return False
    shapes = cells.str.replace_all(r"[0-9]+", "0").str.replace_all(_CALENDAR_WORD, "0")
    begins_with_digits = shapes.str.contains(r"^\W{0,2}0").sum() > 0.8 * len(cells)
    return begins_with_digits and shapes.n_unique() <= min(12, len(cells) / 2)


def _is_saved_index(table: Table, column: Column, words: str, is_unnamed: bool) -> bool:
    """Frames that were joined or resampled have an index that repeats."""
    is_saved = is_unnamed or bool(_SAVED_INDEX.fullmatch(words))
    if column.type != "number" or column.missing or not (is_saved or words in ("index", "level 0")):
        return False
    steps = np.diff(table.parse(column.name, "number", column.notation).values)
    return is_saved or int(np.count_nonzero(steps == 1)) > table.rows / 2


def _may_be_words(table: Table, column: Column) -> bool:
    if column.type != "text":
        return False
    return table.cells(column.name).str.contains(" ", literal=True).any() or holds_text(table, column)


def _counts_rows(table: Table, column: Column, is_first: bool) -> bool:
    """1 to n in any order, or any run in order. The first column may have the gaps that a filter leaves."""
    if column.missing:
        return False
    values = table.parse(column.name, "number", column.notation).values
    lowest, span = values.min(), float(values.max()) - float(values.min()) + 1
    if not table.rows <= span <= (3 if is_first else 1) * table.rows:
        return False
    steps = np.diff(values)
    if np.all(steps >= 1) or np.all(steps <= -1):
        return True
    return span == table.rows and lowest in (0, 1) and len(np.unique(values)) == table.rows
