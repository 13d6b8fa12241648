"""Small tables in every supported form, and short ways to read and prepare them."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import polars as pl
import xlsxwriter

from softmargin.features.encoder import Encoder
from softmargin.features.preparation import TrainingSet, prepare
from softmargin.features.roles import Roles
from softmargin.limits import Limits
from softmargin.tables.reading import ReadOptions, read_file, read_rows
from softmargin.tables.table import Table


def read(content: str | bytes, expected: Sequence[str] | None = None, **options: Any) -> Table:
    data = content.encode() if isinstance(content, str) else content
    return read_file(data, ReadOptions(**options), Limits(), expected)


def table_of(**columns: Sequence[Any]) -> Table:
    return read_rows([list(row) for row in zip(*columns.values(), strict=True)], list(columns), Limits())


def contents(table: Table) -> dict[str, list[Any]]:
    return {name: table.values(name) for name in table.names}


def prepared(table: Table | str, target: str = "y", **roles: Any) -> TrainingSet:
    return prepare(read(table) if isinstance(table, str) else table, Roles(target=target, **roles), Limits())


def encode_file(encoder: Encoder, content: str | bytes, **options: Any) -> tuple[Any, list[str]]:
    return encoder.encode(read(content, encoder.names, **options))


def as_csv(rows: Sequence[Sequence[Any]], **dialect: Any) -> str:
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_parquet(frame: pl.DataFrame) -> bytes:
    stream = io.BytesIO()
    frame.write_parquet(stream)
    return stream.getvalue()


def as_xlsx(**sheets: Sequence[Sequence[Any]]) -> bytes:
    stream = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(stream, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return stream.getvalue()
