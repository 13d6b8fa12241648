"""Codes stay as they were typed, and amounts stay amounts."""

import numpy as np
import polars as pl
import pytest

from tests.support.tables import as_csv, as_parquet, as_xlsx, prepared, read, table_of

PRICES = [f"{row * 1.37:.2f}" for row in range(60)]


def from_csv(name, cells):
    return read(as_csv([[name, "n", "y"], *([cell, row % 7, row % 2] for row, cell in enumerate(cells))]))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["02134", "10115", "00501"] * 10),
        ("x", ["10115", "20095"] * 300 + ["02134"]),
        ("x", ["007", "7", "12"] * 10),
        ("x", [f"{major}.{minor}" for major in (1, 2, 3) for minor in range(12)] * 10),
        ("x", ["1", "2+", "2", "2-", "3-"] * 6),
        ("x", ["1", "2", "2-"] * 6),
        ("x", [str(maker + item) for maker in (3017620420000, 8712100840000) for item in range(9)] * 3),
        ("x", [str(4111111111111111111 + item) for item in range(5)] * 3),
        ("x", [*map(str, range(400, 460)), *(f"V{code}" for code in range(6))] * 3),
        ("x", ["NA", "EU", "APAC"] * 10),
        ("x", ["Nan", "Bob"] * 10),
        ("store_id", [str(row % 9) for row in range(40)]),
        ("ZipCode", ["10115", "20095", "80331"] * 10),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_each_code_is_a_category_of_its_own(name, cells):
    table = from_csv(name, cells)
    training = prepared(table)
    codes = training.encoded.dense[:, 0]
    assert (training.encoder.features[0].type, table.column(name).missing) == ("category", 0)
    assert len(set(codes.tolist())) == len(set(zip(codes.tolist(), cells, strict=True))) == len(set(cells))
    assert list(map(str, table.values(name))) == cells
    encoded, warnings = training.encoder.encode_rows([[cell, 1] for cell in cells])
    assert (encoded.dense[:, 0].tolist(), warnings) == (codes.tolist(), [])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", [*PRICES, "2.5", "2.50"] * 3),
        ("x", [str(age) for age in range(10, 70)] + ["05"]),
        ("x", [f"{row}-" if row % 2 else str(row) for row in range(100, 160)]),
        ("x", [str(1_700_000_000_000 + 86_400_000 * (row % 9)) for row in range(40)]),
        ("lines_of_code", [str(row % 9) for row in range(40)]),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_amounts_stay_numbers(name, cells):
    assert from_csv(name, cells).column(name).type == "number"


def test_what_its_format_types_as_text_is_a_category_unless_it_can_only_be_amounts():
    columns = {
        "place": ["10115", "20095"] * 30,
        "price": PRICES,
        "share": ["5%", "7%"] * 30,
        "n": [1, 2] * 30,
    }
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    for table in (table_of(**columns), read(as_parquet(pl.DataFrame(columns))), read(as_xlsx(data=rows))):
        assert [column.type for column in table.columns] == ["category", "number", "number", "number"]
    all_quoted = table_of(**{name: list(map(str, cells)) for name, cells in columns.items()})
    assert {column.type for column in all_quoted.columns} == {"number"}


def test_a_declared_category_is_matched_as_text_and_a_number_by_its_value():
    encoder = prepared(table_of(x=["2.10", "2.10", "3"], y=[0, 1, 0]), categorical=["x"]).encoder
    encoded, warnings = encoder.encode_rows([["2.10"], [2.1], ["3.0"], ["2.1"]])
    np.testing.assert_array_equal(encoded.dense[:, 0], [0, 0, 1, np.nan])
    assert "never saw: '2.1'" in warnings[0]


def test_na_is_missing_among_numbers_and_a_value_among_regions_of_the_same_file():
    table = read("x,region,sex\n1,EU,male\nNA,NA,NA\n3,US,female\n")
    assert [table.values(name)[1] for name in table.names] == [None, "NA", None]


@pytest.mark.parametrize("ids", [["1e5", "12.50"], ["+44", "45"], ["NA", "7"], ["1,234", "$5"], ["007", "8"]])
def test_ids_come_back_as_they_were_sent(ids):
    text = as_csv([["id", "x"], *([cell, 1] for cell in ids)])
    assert read(text).ids("id") == read(text, ["x"]).ids("id") == ids
