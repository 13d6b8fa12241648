"""Cells that hold something else in a column of numbers or dates."""

from collections.abc import Callable
from typing import Any, Protocol

from softmargin.arrays import Floats
from softmargin.errors import InvalidInputError
from softmargin.tables.cells import count_of, quote
from softmargin.tables.column_cells import Cells
from softmargin.tables.notation import Parsed


class Quantitative(Protocol):
    @property
    def type(self) -> str: ...

    @property
    def lenient(self) -> bool: ...

    def refusal(self, cell: Any) -> str:
        """Why the cell cannot be used, and what to send."""


def settle_strays(
    feature: Quantitative,
    parsed: Parsed,
    cells: Cells,
    reread: Callable[[Any], float | None],
    warnings: list[str],
) -> Floats:
    """Those that `reread` cannot read either are refused, unless training met such cells too."""
    if not len(parsed.strays):
        return parsed.values
    values, unread = parsed.values.copy(), []
    for row in parsed.strays.tolist():
        if (value := reread(cells[row])) is not None:
            values[row] = value
        elif feature.lenient:
            unread.append(row)
        else:
            reason = feature.refusal(cells[row])
            raise InvalidInputError(f"Column {quote(cells.name)} holds {cells.cite(row)}, {reason}.")
    if unread:
        warnings.append(
            f"Column {quote(cells.name)} has no {feature.type} in {count_of(len(unread), 'row')}, "
            f"such as {cells.cite(unread[0])}. Those count as missing."
        )
    return values
