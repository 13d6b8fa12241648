"""What training would make of a table's columns, before a target is chosen."""

import numpy as np
from pydantic import BaseModel, Field

from softmargin.arrays import Label
from softmargin.features.labellers import find_labeller
from softmargin.features.roles import Roles
from softmargin.features.selection import select_features
from softmargin.tables.table import Table

_ROWS_READ, _MOST_VALUES, _LONGEST_VALUE = 200, 4, 80


class ColumnPreview(BaseModel):
    name: str
    values: list[Label] = Field(description="A few distinct ones from the first rows. Long text is cut.")
    left_out: str | None = Field(
        description="Why training would not use it, unless a request says otherwise."
    )


class Preview(BaseModel):
    columns: list[ColumnPreview]
    id_column: str | None


def preview_columns(table: Table) -> Preview:
    selection = select_features(table, Roles(target="", labeller=find_labeller(table.names)), None)
    reasons = {column.name: column.reason for column in selection.ignored}
    columns = [
        ColumnPreview(name=name, values=_first_values(table, name), left_out=reasons.get(name))
        for name in table.names
    ]
    return Preview(columns=columns, id_column=selection.id_column)


def _first_values(table: Table, name: str) -> list[Label]:
    cells = table.values(name, np.arange(min(table.rows, _ROWS_READ)))
    distinct = [cell for cell in dict.fromkeys(cells) if cell is not None][:_MOST_VALUES]
    return [
        f"{cell[:_LONGEST_VALUE]}…" if isinstance(cell, str) and len(cell) > _LONGEST_VALUE else cell
        for cell in distinct
    ]
