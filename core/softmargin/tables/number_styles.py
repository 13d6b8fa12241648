"""How a file wrote the columns that are kept as numbers, so that they can be written that way again."""

from collections.abc import Mapping, Sequence

import msgspec
import polars as pl

from softmargin.tables.cells import is_missing


class NumberStyle(msgspec.Struct, frozen=True, omit_defaults=True):
    decimals: int = 1  # the fewest that are written: 0 for 84, 1 for 84.0, and 2 for 84.00
    missing: str | None = None


BARE = NumberStyle(decimals=0)


def find_styles(frame: pl.DataFrame, sample: Sequence[list[str]]) -> dict[str, NumberStyle]:
    """`sample` is the text of the frame's first rows. Columns of the default style are left out."""
    texts = {
        name: {row[at] for row in sample if at < len(row)}
        for at, (name, dtype) in enumerate(frame.schema.items())
        if dtype.is_numeric()
    }
    floats = [name for name, dtype in frame.schema.items() if dtype.is_float()]
    shown = {name: _fewest_decimals(texts[name]) for name in floats}
    usual = 0 if 0 in shown.values() else 1
    decimals = {name: usual if count is None else count for name, count in shown.items()}
    gaps = {name: min(filter(is_missing, cells), default=None) for name, cells in texts.items()}
    usual_gap = next(filter(None, gaps.values()), None)
    styles = {
        name: NumberStyle(decimals.get(name, 1), usual_gap if gap is None else gap or None)
        for name, gap in gaps.items()
    }
    return {name: style for name, style in styles.items() if style != NumberStyle()}


def _fewest_decimals(texts: set[str]) -> int | None:
    """None if no number is whole or ends in a zero, so that any style would have written them so."""
    telling = (text for text in texts if text.lstrip("-").isdigit() or text.endswith("0"))
    return min((len(text.partition(".")[2]) for text in telling if "e" not in text.lower()), default=None)


def as_written(frame: pl.DataFrame, styles: Mapping[str, NumberStyle]) -> pl.DataFrame:
    """The frame with its numbers as text. No digit is ever dropped."""
    return pl.DataFrame({cells.name: _write(cells.alias(""), styles.get(cells.name)) for cells in frame})


def _write(cells: pl.Series, style: NumberStyle | None) -> pl.Series:
    if not cells.dtype.is_numeric():
        return cells
    texts, style = cells.cast(pl.String), style or NumberStyle()
    if cells.dtype.is_float() and style.decimals == 0:
        texts = texts.str.strip_suffix(".0")
    for count in range(1, style.decimals):
        texts = texts.str.replace(rf"\.[0-9]{{{count}}}$", "${0}0")
    return texts.fill_null(style.missing) if style.missing else texts
