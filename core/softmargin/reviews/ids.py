"""Finds rows by the id column, in the model's own table or in a newer one."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from softmargin.arrays import Ints
from softmargin.errors import InvalidInputError
from softmargin.model.model import Model
from softmargin.tables.cells import quote, value_key
from softmargin.tables.table import Table

_COMPARED_ROWS, _FEWEST_COMPARED = 200, 10
_LEAST_AGREEMENT = 0.2  # of the way from what unrelated rows share to all of their cells


def require_id_column(model: Model) -> str:
    if model.id_column is None:
        raise InvalidInputError("This model's table has no id column, so name each row by `row` alone.")
    return model.id_column


class RowsById:
    def __init__(self, ids: pl.Series) -> None:
        self._cells = ids

    def find(self, row_id: Any) -> list[int]:
        """The rows that have this id. It may be spelt as our CSV files spell it, with an apostrophe first."""
        key = value_key(row_id)
        keys, rows = self._index
        for spelling in (key, key.removeprefix("'")) if key else ():
            first, last = (keys.search_sorted(spelling, side) for side in ("left", "right"))
            if first < last:
                return rows[first:last].tolist()
        return []

    @cached_property
    def _index(self) -> tuple[pl.Series, np.ndarray]:
        keys = _keys(self._cells)
        order = keys.arg_sort()
        return keys.gather(order), order.to_numpy()


def follow_rows(model: Model, older: Table, newer: Table, id_column: str | None) -> Ints:
    """For each row of the model's table, its row in the newer one, or -1 if no one row there has its id."""
    older_id, newer_id = older.find(id_column), newer.find(id_column)
    if not older_id or not newer_id:
        lack = f"one of the tables has no column {quote(id_column)}" if id_column else "the model has none"
        raise InvalidInputError(
            f"Reviews follow their rows into a newer table by the id column, and {lack}. Name it in "
            "`id_column`. Or get the mended table, add the new rows to it, and train on that."
        )
    before, after = (
        _keys(cells).to_frame("id").with_row_index().unique("id", keep="none").filter(pl.col("id") != "")
        for cells in (older.cells(older_id), newer.cells(newer_id))
    )
    pairs = before.join(after, on="id").drop("id").sort("index").to_numpy()
    if not len(pairs) or not _are_same_rows(model, older, newer, pairs):
        raise InvalidInputError(
            f"Column {quote(newer_id)} does not name the same rows in both tables, so the reviews cannot "
            "follow theirs. Name a lasting id in `id_column`, or train afresh on the newer table."
        )
    rows = np.full(older.rows, -1)
    rows[pairs[:, 0]] = pairs[:, 1]
    return rows


def _keys(ids: pl.Series) -> pl.Series:
    """Each id's `value_key`. Most ids are their own, and a million calls would take seconds."""
    keys = ids.cast(pl.String).fill_null("")
    odd = keys.str.contains(r"[^!-~]|^[+-]|\.|(?i)^(true|false)$").arg_true()
    return keys.scatter(odd, pl.Series(list(map(value_key, ids.gather(odd))), dtype=pl.String))


def _are_same_rows(model: Model, older: Table, newer: Table, pairs: Ints) -> bool:
    """False if the paired rows share little more than any two do, as when an export numbers its rows anew."""
    names = [(name, found) for name in model.encoder.names if (found := newer.find(name))]
    if len(pairs) < _FEWEST_COMPARED or not names:
        return True
    old_rows, new_rows = pairs[:: max(len(pairs) // _COMPARED_ROWS, 1)].T
    old = np.array([[*map(value_key, older.values(name, old_rows))] for name, _ in names], object)
    new = np.array([[*map(value_key, newer.values(name, new_rows))] for _, name in names], object)
    by_chance = np.mean(old == np.roll(new, len(new_rows) // 2, axis=1))
    return bool(np.mean(old == new) >= by_chance + _LEAST_AGREEMENT * (1 - by_chance))
