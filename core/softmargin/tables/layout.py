"""Finds the table in the first rows of a text file or a sheet: titles above it, and its header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from softmargin.tables.cells import clean_text, count_of, is_missing_quantity, quote
from softmargin.tables.dates import parse_date
from softmargin.tables.names import is_numbered, loose_name, numbered_name, unique_names
from softmargin.tables.numbers import parse_number

Row: TypeAlias = list[str]

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_DASHES = re.compile(r"[-–—]+|\[-\]|\(-\)")


@dataclass(frozen=True)
class Layout:
    start: int  # the first row of data
    names: list[str]
    spare: set[str]  # columns that nobody named or asked for, which are dropped if they are empty
    warnings: list[str]
    skipped: bool  # whether there are titles, or a row of units
    header: Row  # as it was written, or empty if there is none


def find_layout(head: Sequence[Row], header: bool | None, expected: Sequence[str] | None) -> Layout:
    """`head` has a row that is not blank. `expected` are the columns that a model will ask for."""
    rows = [[clean_text(cell) for cell in row] for row in head]
    top = _row_naming(rows, expected) if expected and header is not False else None
    if top is not None:
        return _with_header(rows, top)
    top = _first_full_row(rows)
    if header is None and expected and all(map(is_numbered, expected)):
        header = False
    if header or (header is None and _is_header(rows[top], rows[top + 1 :])):
        return _with_header(rows, top + _has_group_names(rows[top:]))
    return _without_header(rows, top, expected, guessed=header is None)


def _row_naming(rows: Sequence[Row], expected: Sequence[str]) -> int | None:
    """The row near the top that has the most of the expected names, if it has half of them."""
    wanted = set(map(loose_name, expected))
    found = []
    for row in rows[:_MOST_TITLE_ROWS]:
        found.append(len(wanted.intersection(map(loose_name, row))))
        if found[-1] == len(wanted):
            break
    return found.index(max(found)) if 2 * max(found) >= len(wanted) else None


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _first_full_row(rows: Sequence[Row]) -> int:
    """Skips titles and notes, which fill few of the columns that the rows below them fill."""
    used = [position for position, row in enumerate(rows) if any(row)]
    counts = sorted(_filled(rows[position]) for position in used[len(used) // 2 :])
    usual = counts[len(counts) // 2]
    for position in used[:_MOST_TITLE_ROWS]:
        row = rows[position]
        is_note = (row[0].startswith("#") and _filled(row) < usual) or len(row) == 1 < len(rows[used[-1]])
        lacks_only_first = not row[0] and _filled(row) == usual - 1  # above saved row numbers
        if (2 * _filled(row) > usual or lacks_only_first) and not is_note:
            return position
    return used[0]


def _is_quantity(text: str) -> bool:
    """Whether a cell is a number or a date. A missing one is neither that nor a word."""
    return not is_missing_quantity(text) and not is_word(text)


def is_word(text: str) -> bool:
    """A time of day counts as one, since hourly columns are named so."""
    return (
        not is_missing_quantity(text) and parse_number(text, None) is None and parse_date(text, True) is None
    )


def _split_by_kind(row: Row, below: Sequence[Row]) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The cells of a row that stand above quantities, and the others, each with the cells below it."""
    above_quantities, above_words = [], []
    for position, cell in enumerate(row):
        column = [other[position] for other in below if position < len(other) and other[position]]
        present = [text for text in column[:8] if not is_missing_quantity(text)]
        if 2 * sum(map(is_word, present)) < len(present):
            above_quantities.append(cell)
        elif cell:
            above_words.append((cell, column))
    return above_quantities, above_words


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    # Joined files repeat their header. In a table of words alone, a frequent row is rather data.
    others = [other for other in below if other != row]
    above_quantities, above_words = _split_by_kind(row, others)
    if not above_quantities and len(others) < 0.9 * len(below):
        above_quantities, above_words = _split_by_kind(row, below)
    words = sum(map(is_word, above_quantities))
    quantities = list(filter(_is_quantity, row))
    recurring = sum(cell in column for cell, column in above_words)
    if not quantities:
        return words > 0 or 2 * recurring < max(len(above_words), 1)
    if words >= len(quantities):
        return not recurring
    # Years, or the 0, 1, 2 that pandas writes for unnamed columns.
    has_names = words > 0 or len(above_words) > 0
    return not recurring and _counts_up(quantities) and (has_names or (quantities[0] == "0" and len(row) > 2))


def _counts_up(texts: Sequence[str]) -> bool:
    if len(texts) < 2 or not re.fullmatch(r"0|1|(19|20)[0-9]{2}", texts[0]):
        return False
    return list(texts) == [str(int(texts[0]) + step) for step in range(len(texts))]


def _has_group_names(rows: Sequence[Row]) -> bool:
    """Whether the first row only groups the columns, and the second names them."""
    if len(rows) < 3 or not any(rows[0][:-1]) or all(rows[0][1 : len(rows[1])]):
        return False
    above_quantities, _ = _split_by_kind(rows[1], rows[2:])
    is_fuller = _filled(rows[1]) > _filled(rows[0])
    return is_fuller and bool(above_quantities) and all(map(is_word, above_quantities))


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    """Words above numbers, with a dash or nothing where there is no unit, or else dashes alone."""
    dashes = sum(bool(_DASHES.fullmatch(cell)) for cell in row)
    if dashes == _filled(row) > 1:
        return True
    above_quantities, above_words = _split_by_kind(row, below)
    words = sum(map(is_word, above_quantities))
    has_values = any(map(_is_quantity, row)) or not all(_DASHES.fullmatch(cell) for cell, _ in above_words)
    return words > 0 and words + dashes > 1 and not has_values


def _with_header(rows: Sequence[Row], top: int) -> Layout:
    header, start, warnings = rows[top], top + 1, _skipped(rows[:top])
    skipped = bool(warnings)
    if start < len(rows) and rows[start] != header and _holds_units(rows[start], rows[start + 1 :]):
        start, skipped = start + 1, True
        warnings.append("The row below the header holds units, and was skipped.")
    body = [row for row in rows[start:] if any(row)]
    if _lacks_name_for_row_names(header, body):
        header = ["", *header]
    names, renamed = unique_names(header)
    if any(map(_is_quantity, header)):
        warnings.append("The first row was read as column names. If it is data, set `header` to false.")
    spare = {name for name, given in zip(names, header, strict=True) if not given}
    return Layout(start, names, spare, warnings + renamed, skipped, header)


def _lacks_name_for_row_names(header: Row, body: Sequence[Row]) -> bool:
    """R's write.table starts each row with its name, and gives that column no header cell."""
    is_one_short = len(header) > 1 and all(len(row) == len(header) + 1 for row in body)
    return is_one_short and any(row[-1] for row in body) and len({row[0] for row in body}) == len(body) > 1


def _without_header(rows: Sequence[Row], top: int, expected: Sequence[str] | None, guessed: bool) -> Layout:
    width = max(map(len, rows[top:]))
    # With no header between them, a sparse row is told from a title only by what it holds.
    while top and len(rows[top - 1]) == width and (any(rows[top - 1][1:]) or _is_quantity(rows[top - 1][0])):
        top -= 1
    names, warnings = list(map(numbered_name, range(width))), _skipped(rows[:top])
    skipped = bool(warnings)
    if expected and len(expected) == width and all(map(is_numbered, expected)):
        names = list(expected)  # the features alone, without the label that stood among them in training
    if guessed:
        warnings.append(
            f"The first row looks like data, so the columns are called column_1 to {names[-1]}. "
            "If it names the columns, set `header` to true."
        )
    return Layout(top, names, set(names) - set(expected or ()), warnings, skipped, [])


def _skipped(rows: Sequence[Row]) -> list[str]:
    titles = [" ".join(filter(None, row)) for row in rows if any(row)]
    if not titles:
        return []
    return [f"Skipped {count_of(len(titles), 'line')} above the table, beginning with {quote(titles[0])}."]
