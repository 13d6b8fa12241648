import io
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from softmargin.errors import InvalidInputError
from softmargin.limits import Limits
from softmargin.tables.options import ReadOptions
from softmargin.tables.reading import read_file, read_frame

LIMITS = Limits()


def described(table):
    return {column.name: (column.type, table.values(column.name)) for column in table.columns}


def test_pandas_types_keep_their_values_and_the_index_is_no_column():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], "Int64"),
            "flag": pd.array([None, True], "boolean"),
            "word": pd.array(["a ", None], "string[python]"),
            "store": pd.Categorical([None, 7]),
            "seen": pd.to_datetime(["2024-01-31 12:00+01:00", None]),
            "month": pd.PeriodIndex(["2024-02", None], freq="M"),
            "took": pd.to_timedelta(["1 days 01:00:00", None]),
            "loose": np.array([np.float32(1.5), pd.NA], object),
            2024: [0.5, np.nan],
        },
        index=[5, 5],
    )
    assert described(read_frame(frame, LIMITS)) == {
        "count": ("number", [1, None]),
        "flag": ("category", [None, True]),
        "word": ("category", ["a", None]),
        "store": ("category", [None, 7]),
        "seen": ("date", ["2024-01-31 11:00:00.000000", None]),
        "month": ("date", ["2024-02-01 00:00:00.000000", None]),
        "took": ("number", [90_000, None]),
        "loose": ("number", [1.5, None]),
        "2024": ("number", [0.5, None]),
    }


def test_a_frame_reads_as_its_parquet_file_and_as_its_rows():
    frame = pl.DataFrame(
        {
            "x": [1.5, None],
            "plan": ["gold", "basic"],
            "day": [date(2024, 1, 31), None],
            "at": [datetime(2024, 1, 31, 8), None],
            "took": [timedelta(hours=30), None],
            "tags": [["a"], None],
        }
    )
    file = io.BytesIO()
    frame.write_parquet(file)
    table = described(read_frame(frame, LIMITS))
    assert table == described(read_frame(frame.to_dicts(), LIMITS))
    assert table["took"] == ("number", [108_000, None])
    assert table["day"] == described(read_file(file.getvalue(), ReadOptions(), LIMITS))["day"]


@pytest.mark.parametrize("make", [np.array, list, pd.DataFrame])
def test_columns_without_names_are_numbered_or_follow_the_model(make):
    data = make([[1.0, 2.0], [3.0, 4.0]])
    assert read_frame(data, LIMITS, beside={"y": ["a", "b"]}).names == ["column_1", "column_2", "y"]
    assert read_frame(data, LIMITS, ["b", "a"]).values("a") == [2, 4]
    with pytest.raises(InvalidInputError, match="2 values with no names, but the model needs 1"):
        read_frame(data, LIMITS, ["a"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros(3), r"not a ndarray of shape \(3,\)"),
        ([[1, 2], [3]], "Row 1 has 1 value"),
        (np.zeros((2, 2), complex), "complex numbers"),
        ({"a": [1, 2], "b": [1]}, "'b' has 1 row, but 'a' has 2"),
        ("table.csv", "not a str"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(InvalidInputError, match=message):
        read_frame(data, LIMITS)
