"""How long a request may take where it is, so that a small one never waits behind a large one.

A request's size in bytes says little: a short gzip file can hold a million rows. So it starts where short
work is done, and moves on as soon as a check of the limits shows that it is more than that.
"""

from functools import cached_property
from typing import Self

from softmargin.limits import Limits

BYTE_MICROSECONDS = 0.04  # to read a file
CELL_MICROSECONDS = 0.05  # to decode a cell and encode it for a model


class OverrunError(Exception):
    """The work is within the limits, but too long for where it runs. Users never see this."""


class Allowance(Limits):
    """The service's limits, and a rough bound on time."""

    microseconds: float

    @classmethod
    def of(cls, limits: Limits, microseconds: float) -> Self:
        return cls(**dict(limits), microseconds=microseconds)

    def check_bytes(self, size: int) -> None:
        super().check_bytes(size)
        self.check_time(size * BYTE_MICROSECONDS)

    def check_shape(self, rows: int, columns: int) -> None:
        if (rows + 1) * (columns + 1) > self._surely_allowed:
            super().check_shape(rows, columns)
            self.check_time(rows * columns * CELL_MICROSECONDS)

    @cached_property
    def _surely_allowed(self) -> float:
        """No check can fail with fewer cells, which spares a small batch them all."""
        return min(self.rows, self.columns, self.cells, self.microseconds / CELL_MICROSECONDS)

    def check_time(self, microseconds: float) -> None:
        if microseconds > self.microseconds:
            raise OverrunError
