"""What every type of input column does: it is fitted, encodes cells, and is its own stored form."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats32
from softmargin.encoded import SparseBlock
from softmargin.tables.cells import count_of, quote
from softmargin.tables.column_cells import Cells

if TYPE_CHECKING:
    from softmargin.tables.table import TableCells

LARGEST = float(np.finfo(np.float32).max)

# One cell to its dense value, or to a list of them if there is not exactly one.
Shortcut: TypeAlias = Callable[[Any], Any]


class Feature(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    dict=True,
    tag_field="type",
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """A subclass names itself with `tag`, and takes one line in `registry`."""

    name: str
    complete: bool = False  # every training row had a value

    @classmethod
    def fit(cls, cells: "TableCells", warnings: list[str]) -> Self | str:
        """The feature, or the reason why the column can teach nothing."""
        raise NotImplementedError

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def levels(self) -> tuple[int, ...]:
        """For each of its dense columns, the number of categories, or 0 for a number."""
        return (0,)

    @property
    def sparse_width(self) -> int:
        """The number of columns of its sparse block, or 0 if it has none."""
        return 0

    @property
    def choices(self) -> list[str] | None:
        """The values that a description may list."""
        return None

    def encode(self, cells: Cells, warnings: list[str]) -> list[Floats32]:
        """Its dense columns."""
        raise NotImplementedError

    def encode_sparse(self, cells: Cells, warnings: list[str]) -> SparseBlock:
        raise NotImplementedError

    @property
    def usual(self) -> tuple[float, float]:
        """The dense values that `encode` passes without a warning."""
        return -LARGEST, LARGEST

    def shortcut(self) -> Shortcut | None:
        """A quicker `encode` for one cell, or None if a number is its own value.

        It raises KeyError or TypeError for a cell that `encode` must look at.
        """
        return {}.__getitem__

    def warn_of_gaps(self, is_missing: NDArray[np.bool_], cells: Cells, warnings: list[str]) -> None:
        if self.complete and (count := int(np.count_nonzero(is_missing))):
            warnings.append(
                f"Column {quote(self.name)} has no value in {count_of(count, 'row')}, beginning with "
                f"{cells.place(int(is_missing.argmax()))}. Training always had one, "
                "so those answers are guesses."
            )


def rounded(value: float, spread: float, direction: Callable[[float], int] = round) -> float:
    """The value with no digits finer than the first of `spread`, so that a model keeps no row's own."""
    power = max(math.floor(math.log10(spread or abs(value) or 1)), -300)
    return float(f"{direction(value / 10.0**power)}e{power}")
