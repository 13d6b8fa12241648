"""Tells ids and row numbers from features. Distinct values alone prove nothing: prices have them too."""

import re
from typing import NamedTuple

import numpy as np

from softmargin.features.wording import holds_text
from softmargin.tables.names import is_numbered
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
_SAVED_INDEX = re.compile(r"unnamed 0|index level 0|#")


class Identifier(NamedTuple):
    reason: str
    names_rows: bool  # whether it tells the rows apart well enough to be echoed with them
    by_name: bool


def find_identifier(table: Table, column: Column) -> Identifier | None:
    cells, words = table.cells(column.name), words_of(column.name)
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
            return Identifier("id", names_rows=True, by_name=True)
    if column.type == "number" and table.rows >= _FEWEST_ROWS and _counts_rows(table, column, is_first):
        return Identifier("row number", names_rows=True, by_name=False)
    return None


def words_of(name: str) -> str:
    """`customerID` and `Customer_Id` both become `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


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
