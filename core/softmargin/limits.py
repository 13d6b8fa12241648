"""How much the service accepts. The defaults are well above what users bring."""

from pydantic import BaseModel, ConfigDict, Field

from softmargin.errors import TooLargeError


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    bytes: int = Field(default=2 * 2**30, gt=0, description="Of a table, as sent and after decompression.")
    rows: int = Field(default=10_000_000, gt=0)
    columns: int = Field(default=10_000, gt=0)
    cells: int = Field(default=250_000_000, gt=0, description="Rows times columns.")
    classes: int = Field(default=200, gt=1)
    json_depth: int = Field(default=32, gt=2, description="Levels of nesting in JSON.")
    rounds: int = Field(default=10_000, gt=0)
    grid: int = Field(default=256, gt=0, description="Combinations of `params` in one search.")
    centers: int = Field(default=500, gt=0, description="Of one RBF network.")

    def check_bytes(self, size: int) -> None:
        _check(size, self.bytes, "bytes")

    def check_shape(self, rows: int, columns: int) -> None:
        _check(rows, self.rows, "rows")
        _check(columns, self.columns, "columns")
        _check(rows * columns, self.cells, "cells")


# For a table that is already in the user's own memory. Kernels number the rows in 32 bits.
ANY_SIZE = Limits(bytes=2**63, rows=2**31 - 1, columns=2**31 - 1, cells=2**63)


def _check(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLargeError(
            f"The table is past the limit of {limit:,} {unit}. "
            f"Send a smaller one, or raise the service's `{unit}` limit."
        )
