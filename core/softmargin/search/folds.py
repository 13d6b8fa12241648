"""What the search knows of folds. The package `validation` makes them."""

from typing import NamedTuple

from softmargin.arrays import Ints


class Fold(NamedTuple):
    """Rows in ascending order. A row is held out by at most one fold, and need not train the others."""

    training: Ints
    held_out: Ints
    validates: bool = True  # or else it comes last, and only gives its rows a vote for the suspects


def default_folds(rows: int) -> int:
    return 5 if rows <= 1000 else 4 if rows <= 20_000 else 3 if rows <= 2_000_000 else 2
