"""What the numbers and dates of new rows mean: an option decides, and then the model's schema.

A row that has an answer alone has the same answer beside any other rows.
"""

from typing import Any

from msgspec.structs import replace

from softmargin.errors import InvalidInputError
from softmargin.tables.cells import quote
from softmargin.tables.column_cells import Cells
from softmargin.tables.notation import Notation
from softmargin.tables.numbers import CURRENCIES

_OTHER_MARK: dict[str, Any] = {".": ",", ",": "."}
_PAST_12 = r"(1[3-9]|2\d|3[01])"
_TO_12 = r"(0?[1-9]|1[0-2])"
_SHOWS_DAY_FIRST = {True: rf"^\D*{_PAST_12}[/-]{_TO_12}[/-]\d", False: rf"^\D*{_TO_12}[/-]{_PAST_12}[/-]\d"}
_OPEN_ORDER = rf"^\D*{_TO_12}[/-]{_TO_12}[/-]\d"


def number_notation(cells: Cells, trained: Notation, whole: bool, size: float) -> Notation:
    """`whole` says that training saw no fractions, and `size` is about its largest magnitude."""
    dialect = cells.dialect
    if trained.currency:
        others = CURRENCIES.replace(trained.currency, "")
        _refuse(cells, f"[{others}]", f"but the model was trained on {trained.currency}. Convert the amount")
    if dialect is None or (trained.legacy and dialect.is_document and not dialect.decimal):
        return trained.updated(cells.shown)
    if decimal := dialect.decimal or trained.decimal:
        source = "`decimal` says" if dialect.decimal else "training showed"
        _refuse_other_mark(cells, decimal, f"{source} that the decimal mark is {_named(decimal)}")
        return replace(trained, thousands=_OTHER_MARK[decimal])
    if not dialect.is_typed and dialect.separator != ",":  # so its commas may be decimal
        if whole and size >= 1000:
            trained = replace(trained, thousands=".,")
        elif dialect.separator == ";" or (not whole and size < 1000):
            trained = replace(trained, thousands="")
    thousands = trained.thousands or ""
    if "." in thousands or cells.first(",") is not None:
        for mark in ",.":
            if (row := cells.first(rf"^[^\d.,]*[1-9]\d?\d?[{mark}]\d{{3}}[^\d.,]*$")) is not None:
                decimal = _OTHER_MARK[mark] if mark in thousands else mark
                _refuse_other_mark(
                    cells, decimal, f"{cells.cite(row)} is read as if it were {_named(decimal)}"
                )
                break
    return trained


def date_notation(cells: Cells, trained: Notation, warnings: list[str]) -> Notation:
    """Only where neither an option nor the schema gives an order may a file show its own."""
    dialect = cells.dialect
    if dialect is None:
        return trained.updated(cells.shown)
    day_first = trained.day_first if dialect.day_first is None else dialect.day_first
    if dialect.day_first is None and dialect.is_document and (day_first is None or trained.legacy):
        notation = trained.updated(cells.shown)
        if notation.day_first != day_first and cells.first(_OPEN_ORDER) is not None:
            warnings.append(
                f"Column {quote(cells.name)} is read with {_order(notation.day_first)}, "
                "as the file's other dates show. Set `day_first` to make that certain."
            )
        return notation
    if day_first is not None and not trained.year_first:
        source = "training had" if dialect.day_first is None else "`day_first` puts"
        advice = "Write it as YYYY-MM-DD, or set `day_first` for all rows"
        _refuse(cells, _SHOWS_DAY_FIRST[not day_first], f"but {source} {_order(day_first)}. {advice}")
    return replace(trained, day_first=day_first)


def _refuse_other_mark(cells: Cells, decimal: str, reason: str) -> None:
    other = _OTHER_MARK[decimal]
    # 1,5 and 0,125 and 1234,567 and 1.234,567 and 1.234.567 can only have a decimal comma.
    shows_other = (
        rf"[{other}](\d\d?|\d{{4,}})([^\d.,]|$)|(^|[^\d.,])(0?|\d{{4,}})[{other}]\d|[{decimal}]\d{{3}}[.,]\d"
    )
    advice = "Write all numbers in one way, and name their mark in `decimal`"
    _refuse(
        cells, rf"^[^:]*?({shows_other})", f"whose decimal mark is {_named(other)}, but {reason}. {advice}"
    )


def _refuse(cells: Cells, pattern: str, reason: str) -> None:
    if (row := cells.first(pattern)) is not None:
        raise InvalidInputError(f"Column {quote(cells.name)} holds {cells.cite(row)}, {reason}.")


def _named(mark: str) -> str:
    return "a point" if mark == "." else "a comma"


def _order(day_first: bool | None) -> str:
    return "the day first" if day_first else "the month first"
