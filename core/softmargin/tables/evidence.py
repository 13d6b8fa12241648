"""Finds whether a column of text holds numbers or dates, and in what notation."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
from msgspec.structs import replace

from softmargin.tables import dates, numbers
from softmargin.tables.cells import clean_text, is_missing_quantity, quote, quote_some
from softmargin.tables.notation import Notation, Quantity, parse_cell

_SAMPLE = 500
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+( ?[^\W\d_]{2,12}| [^\W\d_]| ?°[CF]?| [^\W\d_]{1,4}/[^\W\d_]{1,4})")
_DOUBTFUL_YEARS = range(30, 69)
_LATEST_MIDDLE = 35  # such years are centred between 1935 and 2035


@dataclass(frozen=True)
class Evidence:
    """What a sample of a column shows."""

    quantity: Quantity
    texts: list[str]  # tidied, and without the unit
    unit: str = ""
    decimal: str | None = None
    day_first: bool | None = None
    year_first: bool = False


def find_evidence(cells: pl.Series, day_first: bool | None) -> Evidence | None:
    if cells.dtype != pl.String:
        return None
    present = cells.drop_nulls()
    if len(present) > _SAMPLE:  # drawn at random, since a stride can fall in step with the rows
        present = present.gather(np.random.default_rng(0).integers(len(present), size=_SAMPLE))
    if len(present) and present.cast(pl.Float64, strict=False).is_finite().sum() == len(present):
        texts = present.unique(maintain_order=True).to_list()  # all plain, so none needs parsing in Python
        shows_point = any(numbers.decimal_mark([text]) for text in texts)
        return Evidence("number", texts, decimal="." if shows_point else None)
    if not present.str.contains(r"\d").any():
        return None
    tidied = ((clean_text(text), count) for text, count in Counter(present.to_list()).items())
    sample = [(text, count) for text, count in tidied if not is_missing_quantity(text)]
    texts = [text for text, _ in sample]
    unit, year_first = _shared_unit(texts), day_first is None and dates.shows_year_first(texts)
    lenient = Notation(day_first=True, unit=unit, year_first=year_first)

    def share(quantity: Quantity, notation: Notation) -> float:
        read = sum(count for text, count in sample if parse_cell(text, quantity, notation) is not None)
        return read / max(sum(count for _, count in sample), 1)

    as_numbers = share("number", lenient)
    as_dates = share("date", lenient) if as_numbers < 0.95 else 0
    # Among dates, a number is one that lost its format in a spreadsheet.
    if as_dates > 0.5 or (as_dates > 0.05 and share("date", replace(lenient, numeric_dates=True)) > 0.9):
        # One date anywhere can show the order, so look at all that do not begin with the year.
        days = cells.str.extract(r"^(?:[A-Za-z]+,? )?(\d\d?[/.-]\d\d?[/.-]\d+)").drop_nulls().unique().sort()
        texts = [*days.to_list(), *texts]
        return Evidence(
            "date",
            texts,
            day_first=None if year_first else dates.shows_day_first(texts),
            year_first=year_first,
        )
    if as_numbers > 0.5:
        texts = [text.removesuffix(unit) for text in texts]
        return Evidence("number", texts, unit, decimal=numbers.decimal_mark(texts))
    return None


def complete_number_notation(
    name: str, cells: pl.Series, texts: list[str], notation: Notation
) -> tuple[Notation, list[str]]:
    """Adds what the column shows of grouped thousands, currencies and percentages."""
    thousands = "," if notation.thousands is None else notation.thousands
    notation = replace(notation, thousands=thousands)
    if (
        thousands
        and any(thousands in text for text in texts)
        and thousands not in numbers.decimal_marks(texts)
    ):
        notation = replace(notation, decimal="." if thousands == "," else ",")
    signs = sorted(cells.str.extract(f"([{numbers.CURRENCIES}%])").drop_nulls().unique())
    if len(signs) > 1:
        return notation, [
            f"Column {quote(name)} mixes {quote_some(signs)}, and its amounts are read as if they were in "
            "one unit. Convert them, or put the unit in a column of its own."
        ]
    if signs != ["%"]:
        return replace(notation, currency="".join(signs)), []
    plain = cells.cast(pl.Float64, strict=False).abs().drop_nulls().to_numpy()
    if not (plain > 0).any():
        return notation, []
    in_points = bool(np.median(plain[plain > 0]) > 1)
    return replace(notation, percent_points=in_points), [
        f"Column {quote(name)} has numbers with % and without. "
        f"There, 15% is read as {15 if in_points else 0.15}."
    ]


def complete_date_notation(name: str, texts: list[str], notation: Notation) -> tuple[Notation, list[str]]:
    """Two-digit years that POSIX would put far in the future go where they lie closest to the others."""
    warnings = []
    if notation.year_first:
        warnings.append(f"Column {quote(name)} is read with the year first. If it is last, set `day_first`.")
    years = sorted(
        {year for text in texts if (year := dates.short_year(text, notation.year_first)) is not None}
    )
    if not any(year in _DOUBTFUL_YEARS for year in years):
        return notation, warnings
    gap, end = max(
        (after - year, year) for year, after in zip(years, [*years[1:], years[0] + 100], strict=True)
    )
    span = 100 - gap
    last = end + (2000 if end - span / 2 < _LATEST_MIDDLE else 1900)
    warnings.append(
        f"Column {quote(name)} has two-digit years, which are read as {last - span} to {last}. "
        "If that is wrong, write them with four digits."
    )
    return replace(notation, last_year=last + (gap - 1) // 2), warnings


def _shared_unit(texts: list[str]) -> str:
    """The `kg` of a column of `12 kg` and `7.5 kg`. With several units, or few values, there is none."""
    units = [match[1].strip() for match in map(_WITH_UNIT.fullmatch, texts) if match]
    return units[0] if len(set(units)) == 1 and len(units) > max(3, len(texts) / 2) else ""
