from datetime import UTC, datetime

import polars as pl
import pytest

from softmargin.tables.dates import parse_date, shows_day_first
from softmargin.tables.notation import Notation, parse_cell
from softmargin.tables.series import parse_series
from tests.support.tables import prepared, read

MIDNIGHT = datetime(2024, 1, 31, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("2024-01-31", 0),
        ("2024/1/31", 0),
        ("31/01/2024", 0),
        ("1/31/24", 0),
        ("31.01.2024", 0),
        ("31-01-2024", 0),
        ("31 Jan 2024", 0),
        ("31-JAN-24", 0),
        ("January 31, 2024", 0),
        ("Wednesday, January 31, 2024", 0),
        ("Wed, 31 Jan 2024 13:30:00 GMT", 13.5),
        ("2024-01", -30 * 24),
        ("2024-01-31T13:30:00", 13.5),
        ("2024-01-31 13:30:00.000Z", 13.5),
        ("2024-01-31 13:30:00 UTC", 13.5),
        ("2024-01-31T19:00:00+05:30", 13.5),
        ("1/31/2024 1:30 PM", 13.5),
        ("1/31/2024 12:30 am", 0.5),
    ],
)
def test_spellings_of_a_date(text, hours):
    assert parse_date(text, None) == MIDNIGHT + 3600 * hours
    assert parse_series(pl.Series([text]), "date", Notation()).values[0] == MIDNIGHT + 3600 * hours


@pytest.mark.parametrize(
    "text", ["2023-02-29", "13/13/2024", "1.2.10", "10-12-14", "31 Foo 2024", "may", "20240131"]
)
def test_what_is_no_date(text):
    assert parse_date(text, True) is None


def test_the_order_settles_only_what_is_open():
    assert parse_date("01/02/2024", None) is None
    assert parse_date("01/02/2024", True) == parse_date("2024-02-01", None)
    assert parse_date("01/02/2024", False) == parse_date("2024-01-02", None)
    assert parse_date("31/01/2024", False) == MIDNIGHT


@pytest.mark.parametrize(
    ("texts", "order"),
    [
        (["1/2/2024", "13/2/2024"], True),
        (["2/13/2024"], False),
        (["1/2/2024"], None),
        (["13/1/24", "1/13/24"], None),
    ],
)
def test_other_dates_show_the_order(texts, order):
    assert shows_day_first(texts) is order


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("00:00", 0),
        ("9:30", 34_200),
        ("23:59:59.5", 86_399.5),
        ("12:05 am", 300),
        ("1:00 PM", 46_800),
        ("24:00", 86_400),
        ("3:2", None),
    ],
)
def test_a_time_of_day_is_a_number_of_seconds(text, seconds):
    assert parse_cell(text, "number", Notation()) == seconds


def test_times_of_day_make_a_feature_and_can_name_columns():
    times = [f"{hour}:15" for hour in range(24)]
    table = read(
        "start,08:00,09:00,y\n"
        + "".join(f"{time},{at % 3},{at % 5},{at % 2}\n" for at, time in enumerate(times))
    )
    assert (table.names, table.values("start")) == (["start", "08:00", "09:00", "y"], times)
    assert prepared(table).encoded.dense[:2, 0].tolist() == [900, 4500]
