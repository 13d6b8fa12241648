"""Learns from the training rows how one column is to be encoded."""

from collections import Counter
from typing import get_args

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.features.categories import category_key
from softmargin.features.feature import Category, Date, DatePart, Feature, Number
from softmargin.features.quantities import date_parts, infinity_warning
from softmargin.tables.cells import near_twins, quote, quote_some
from softmargin.tables.notation import Notation
from softmargin.tables.table import Column, Table

_LARGEST = float(np.finfo(np.float32).max)


def fit_feature(
    table: Table, column: Column, rows: Ints | None, as_category: bool, warnings: list[str]
) -> Feature | str:
    """The feature, or the reason why the column can teach nothing."""
    if as_category or column.type in ("category", "text"):
        return _fit_category(table, column, rows, warnings)
    values = table.parse(
        column.name, "date" if column.type == "date" else "number", column.notation, rows
    ).values
    lowest, highest, present = values.min(), values.max(), values
    if not -_LARGEST <= lowest <= highest <= _LARGEST:  # NaN fails this too
        present = values[np.abs(values) <= _LARGEST]
        if infinite := np.count_nonzero(np.abs(values) > _LARGEST):
            warnings.append(infinity_warning(column.name, int(infinite)))
        if not len(present):
            return "empty"
    elif lowest == highest:  # with gaps it would not be constant: being there can be what matters
        return "constant"
    lenient = column.strays > 0
    if column.type == "date":
        return Date(
            column.name, _varying_parts(present), column.notation, float(present[len(present) // 2]), lenient
        )
    return Number(column.name, _number_notation(column), _offset(present), lenient)


def _number_notation(column: Column) -> Notation:
    return Notation(thousands=",", unit=column.notation.unit).updated(column.notation)


def _offset(values: Floats) -> float:
    """The median, if the values lie so far from zero that single precision would blur them."""
    sample = values[:: max(1, len(values) // 500)]
    sample = np.sort(sample[sample != 0])  # zero often stands for "never" among timestamps
    if not len(sample):
        return 0.0
    median, spread = (
        float(sample[len(sample) // 2]),
        sample[-1 - len(sample) // 10] - sample[len(sample) // 10],
    )
    is_large = abs(median) > 2**24 and abs(median) > spread
    return median if is_large or abs(median) > 10_000 * spread > 0 else 0.0


def _varying_parts(seconds: Floats) -> tuple[DatePart, ...]:
    parts = get_args(DatePart)
    sample = date_parts(np.random.default_rng(0).permutation(seconds)[:10_000], parts, 0)
    return tuple(part for part, values in zip(parts, sample, strict=True) if part == "time" or np.ptp(values))


def _fit_category(table: Table, column: Column, rows: Ints | None, warnings: list[str]) -> Category | str:
    notation = _number_notation(column) if column.type == "number" else None
    distinct = table.distinct(column.name, rows)
    counts = Counter[str | None]()
    for value, count in zip(distinct.values, distinct.counts().tolist(), strict=True):
        counts[category_key(value, notation)] += count
    categories = sorted((key for key in counts if key is not None), key=lambda key: (-counts[key], key))
    if len(counts) == 1:
        return "constant" if categories else "empty"
    if twins := near_twins(categories):
        warnings.append(
            f"In column {quote(column.name)}, {quote_some(twins)} differ only in letter case or typography, "
            "and stay apart."
        )
    return Category(column.name, tuple(categories), notation)
