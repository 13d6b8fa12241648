import math

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from softmargin.tables.notation import Notation, parse_cells
from softmargin.tables.numbers import decimal_mark, parse_number
from softmargin.tables.series import parse_series


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12", 12),
        (".5", 0.5),
        ("1e-3", 0.001),
        ("12,5", 12.5),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1.234.567", 1234567),
        ("1 234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1234567),
        ("−3", -3),
        ("(3.5)", -3.5),
        ("3-", -3),
        ("-$1,200.50", -1200.5),
        ("12,5 €", 12.5),
        ("15%", 15),
        ("１２", 12),
        ("-inf", -math.inf),
        ("1,2,3", None),
        ("1.2.3", None),
        ("10²", None),
        ("1_000", None),
        ("3+", None),
        ("--3", None),
        ("$", None),
    ],
)
def test_a_number_that_reads_one_way_needs_no_notation(text, value):
    assert [parse_number(text, mark) for mark in (",", ".", "", None)] == [value] * 4


@pytest.mark.parametrize(
    ("text", "thousands", "value"),
    [
        ("1,234", ",", 1234),
        ("1,234", ".", 1.234),
        ("1.234", ",", 1.234),
        ("1.234", ".", 1234),
        ("1.234", "", 1.234),
    ],
)
def test_the_notation_settles_a_number_that_reads_two_ways(text, thousands, value):
    assert parse_number(text, thousands) == value


@pytest.mark.parametrize(
    ("texts", "mark"),
    [(["1,234", "2,5"], ","), (["1,234", "1,234,567"], "."), (["1,234", "12"], None), (["1,5", "1.5"], None)],
)
def test_other_values_show_the_decimal_mark(texts, mark):
    assert decimal_mark(texts) == mark


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.none() | st.text("0123456789.,-+e ", max_size=7)), st.sampled_from([",", ".", "", None]))
def test_a_column_parses_as_its_cells_do(texts, thousands):
    notation = Notation(thousands)
    whole = parse_series(pl.Series(texts, dtype=pl.String), "number", notation)
    single = parse_cells(texts, "number", notation)
    assert_array_equal(whole.values, single.values)
    assert_array_equal(whole.strays, single.strays)
