"""Tells which columns of strings hold words, and which hold codes, hashes or e-mail addresses."""

import polars as pl

from softmargin.tables.table import Column, Table

_ROWS, _SAMPLE = 20_000, 1000  # to look at, and distinct values among them
_CHARACTERS = 300  # of each; the start of a text says enough
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# Letters that touch no digit. In a script without spaces, about two characters make a word.
_WORD = rf"[{_UNSPACED}]{{1,2}}|\b[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{2,}}\b"
_ADDRESS = r"^(?:[^@<>]*<)?[^\s@]+@[^\s@]+\.[^\s@]+$"
_PLAIN_CATEGORIES = 40  # up to so many short values, each has rows enough to be learnt by itself


def holds_text(table: Table, column: Column, fewest_words: float = 0) -> bool:
    """For a column of categories or text: whether the parts of its values say more than the whole.

    `fewest_words` is the least that a value must have on average.
    """
    if table.cells(column.name).dtype != pl.String:
        return False
    cells = table.cells(column.name).drop_nulls()
    distinct = cells.gather_every(1 + len(cells) // _ROWS).unique(maintain_order=True)
    if len(distinct) <= 5:
        return False
    values = distinct.gather_every(1 + len(distinct) // _SAMPLE).str.slice(0, _CHARACTERS).str.strip_chars()
    if _often(values.str.contains(_ADDRESS)):
        return False
    found = values.str.replace_all("_", " ", literal=True).str.extract_all(_WORD)
    words = found.list.len().sum() / len(values)
    if words < fewest_words or found.n_unique() == 1:  # as in Invoice 1, Invoice 2
        return False
    if column.type == "category":
        return words >= (1.8 if len(distinct) > _PLAIN_CATEGORIES else 5)
    if _often(values.str.contains(rf"\s|[{_UNSPACED}]")):
        return words >= 1
    # With no spaces: a link or a path, or else single words, whose lengths vary as those of codes do not.
    is_single_word = values.str.contains(r"^[\p{L}\p{M}'.-]+$")
    return words >= 3 or (_often(is_single_word, 0.9) and values.str.len_chars().n_unique() > 3)


def _often(holds: pl.Series, share: float = 0.3) -> bool:
    return holds.sum() > share * len(holds)
