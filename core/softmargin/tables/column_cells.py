"""One column of rows to encode, whether they came as a table or as decoded JSON."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from softmargin.arrays import Ints
from softmargin.tables.cells import quote
from softmargin.tables.notation import NO_ROWS, Notation, Parsed, Quantity, parse_cells
from softmargin.tables.numbers import thousands_mark


class Dialect(NamedTuple):
    """What a request says about how its rows are written. Their values have no part in it."""

    decimal: str | None = None
    day_first: bool | None = None
    separator: str | None = None
    is_document: bool = False  # a file or a frame, which one writer made in one way
    is_typed: bool = True  # its format has numbers of its own, whatever the writer's country


class Distinct(NamedTuple):
    values: Sequence[Any]  # None is among them if a cell is null
    positions: Ints  # for each row, its value's place in `values`

    def counts(self) -> Ints:
        return np.bincount(self.positions, minlength=len(self.values))


class Cells(ABC):
    name: str
    dialect: Dialect | None  # None for a table that was read for training, and so settled its own notation

    @property
    @abstractmethod
    def shown(self) -> Notation:
        """The notation that the table shows by itself."""

    @abstractmethod
    def __getitem__(self, row: int) -> Any: ...

    @abstractmethod
    def distinct(self) -> Distinct:
        """The values, each once where that is cheap to find, and where each row's value is among them."""

    @abstractmethod
    def parse(self, quantity: Quantity, notation: Notation) -> Parsed: ...

    @abstractmethod
    def first(self, pattern: str) -> int | None:
        """The first row with text in which the pattern is found."""

    def place(self, row: int) -> str:
        return f"row {row}"

    def cite(self, row: int) -> str:
        return f"{quote(self[row])} in {self.place(row)}"


class ListCells(Cells):
    def __init__(self, name: str, values: Sequence[Any], dialect: Dialect) -> None:
        self.name, self.values, self.dialect = name, values, dialect

    @property
    def shown(self) -> Notation:
        return Notation(thousands=thousands_mark(self.dialect and self.dialect.decimal, ["."]))

    def __getitem__(self, row: int) -> Any:
        return self.values[row]

    def distinct(self) -> Distinct:
        return Distinct(self.values, np.arange(len(self.values)))

    def parse(self, quantity: Quantity, notation: Notation) -> Parsed:
        if quantity == "number" and {float, int, type(None)}.issuperset(map(type, self.values)):
            with suppress(OverflowError):
                return Parsed(np.array(self.values, np.float64), NO_ROWS)
        return parse_cells(self.values, quantity, notation)

    def first(self, pattern: str) -> int | None:
        if str not in set(map(type, self.values)):
            return None
        search = re.compile(pattern).search
        return next((row for row, cell in enumerate(self.values) if type(cell) is str and search(cell)), None)
