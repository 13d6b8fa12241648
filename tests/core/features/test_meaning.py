"""A value means the same in every format and beside any other row, and a guess is called one."""

import io
import json
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal

from softmargin.errors import InvalidInputError
from softmargin.features.encoder import Encoder
from softmargin.limits import Limits
from softmargin.model.upgrade import upgrade_description
from softmargin.tables.notation import Notation, parse_cell
from softmargin.tables.reading import read_frame
from tests.support.tables import as_csv, as_parquet, encode_file, prepared, read, table_of


def one_column(cells, delimiter="\t", **options):
    rows = [["x", "y"], *([cell, "ab"[row % 2]] for row, cell in enumerate(cells))]
    return read(as_csv(rows, delimiter=delimiter), header=True, **options)


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def forms_of_a_table(seed):
    random = np.random.default_rng(seed)
    shares = random.integers(1, 99, 30).tolist()
    spans = [timedelta(seconds=count) for count in random.integers(60, 500_000, 30).tolist()]
    times = [datetime(2023, 1, 25) + timedelta(minutes=at) for at in random.integers(10**6, size=30).tolist()]
    plans, labels = random.choice(["gold", "basic"], 30).tolist(), [0, 1] * 15
    typed = {
        "share": [share / 100 for share in shares],
        "span": spans,
        "time": times,
        "plan": plans,
        "y": labels,
    }
    frame = pd.DataFrame(typed)
    clocks = [
        f"{span.days * 24 + span.seconds // 3600}:{span.seconds // 60 % 60:02}:{span.seconds % 60:02}"
        for span in spans
    ]
    zoned = [f"{time + timedelta(hours=2):%Y-%m-%dT%H:%M}+02:00" for time in times]
    serials = [
        (time - datetime(1899, 12, 30)) / timedelta(1) if at % 3 else time for at, time in enumerate(times)
    ]
    sheet = io.BytesIO()
    with xlsxwriter.Workbook(sheet, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        cells = book.add_worksheet()
        cells.write_row(0, 0, typed)
        for at, (name, values) in enumerate((typed | {"time": serials}).items()):
            style = {"share": {"num_format": "0%"}, "span": {"num_format": "[h]:mm:ss"}}.get(name)
            cells.write_column(1, at, values, style and book.add_format(style))
    return [
        frame.to_csv(index=False),
        frame.assign(share=[f"{share}%" for share in shares], span=clocks, time=zoned).to_csv(index=False),
        frame.to_csv(index=False, sep=";", decimal=","),
        frame.to_json(orient="records", date_format="iso"),
        as_parquet(pl.DataFrame(typed | {"plan": [plan.encode() for plan in plans]})),
        sheet.getvalue(),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_one_table_trains_alike_from_every_format_and_scores_alike_from_any_other(seed):
    forms = forms_of_a_table(seed)
    trainings = [prepared(read(form)) for form in forms]
    for training in trainings:
        assert training.warnings == []
        assert_allclose(training.encoded.dense, trainings[0].encoded.dense, rtol=1e-6)
        for form in forms:
            assert_allclose(encode_file(training.encoder, form)[0].dense, training.encoded.dense, rtol=1e-6)


NUMBERS = ["1,234", "1.234", "1,5", "2.5", "1.234,5", "1,234.5", "1.234.567", "12", "15%", "$3", "€3"]
DATES = ["03/09/2024", "25/12/2024", "12/25/2024", "2024-03-09", "09-12-18", "03.09.2024", "45322"]


@pytest.mark.parametrize(
    ("training", "cells", "options"),
    [
        (["1.5", "2000.5"], NUMBERS, {"decimal": ","}),
        (["1,5", "2,5"], NUMBERS, {"decimal": "."}),
        (["$1,000.5", "$2"], NUMBERS, {"decimal": ","}),
        (["1.000,5", "2"], NUMBERS, {"decimal": "."}),
        (["1000", "2"], NUMBERS, {"decimal": "."}),
        (["25/12/2023", "01/02/2024"], DATES, {"day_first": False}),
        (["2023-12-25", "2024-02-01"], DATES, {"day_first": True}),
    ],
    ids=lambda value: repr(value)[:16],
)
def test_a_row_that_has_an_answer_alone_has_the_same_in_any_batch(training, cells, options):
    encoder, random, compared = prepared(one_column(training)).encoder, np.random.default_rng(0), 0

    def answers(batch, separator, given):
        try:
            if separator is None:
                return encoder.encode_rows([[cell] for cell in batch], **given)[0].dense.tolist()
            text = as_csv([["x", "other"], *([cell, "k"] for cell in batch)], delimiter=separator)
            return encode_file(encoder, text, **given)[0].dense.tolist()
        except InvalidInputError as error:
            return str(error)

    for separator in (None, ",", ";"):
        for given in ({}, options):
            alone = {cell: answers([cell], separator, given) for cell in cells}
            for batch in random.choice(cells, (10, 2)).tolist():
                together = answers(batch, separator, given)
                if isinstance(together, str):
                    assert any(f"'{cell}'" in together for cell in batch)
                elif not isinstance(alone[batch[0]], str):
                    assert together[0] == alone[batch[0]][0]
                    compared += 1
    assert compared > 15


@pytest.mark.parametrize(
    ("training", "rows", "options", "words"),
    [
        (
            ["25/12/2023", "01/02/2024"],
            ["03/09/2024", "12/25/2024"],
            {},
            "'12/25/2024' in row 1, but training had",
        ),
        (
            ["2023-12-25", "2024-02-01"],
            ["25/12/2024"],
            {"day_first": False},
            "`day_first` puts the month first",
        ),
        (["1,000.5", "2"], ["1,5"], {}, "'1,5' in row 0.*training showed"),
        (["1.5", "2"], ["2.5"], {"decimal": ","}, "'2.5' in row 0.*`decimal` says"),
        (["1.5", "2"], ["1,234", "1,5"], {}, "'1,5' in row 1.*'1,234' in row 0"),
        (["$1", "$2"], ["€1"], {}, r"'€1' in row 0, but the model was trained on \$"),
    ],
)
def test_a_value_that_contradicts_the_option_or_the_schema_is_named(training, rows, options, words):
    with pytest.raises(InvalidInputError, match=words):
        prepared(one_column(training)).encoder.encode_rows([[cell] for cell in rows], **options)


def test_a_file_as_a_spreadsheet_saves_it_elsewhere_scores_as_the_clean_one():
    training = prepared("ratio,count,day,y\n1.125,1234,2024-02-01,a\n2.5,12,2024-03-25,b\n")
    encoded, warnings = encode_file(
        training.encoder, "ratio;count;day\n1,125;1.234;01/02/2024\n2,5;12;25/03/2024\n"
    )
    assert_array_equal(encoded.dense, training.encoded.dense)
    assert ["'day' is read with the day first" in warning for warning in warnings] == [True]


@pytest.mark.parametrize(
    ("text", "quantity", "value"),
    [
        ("12.5%", "number", 0.125),
        ("127:31:05", "number", 459_065),
        ("-1:30", "number", -5400),
        ("5 days 07:31:05", "number", 459_065),
        ("-1 days +23:00:00", "number", -3600),
        ("1 day, 2:00:00", "number", 93_600),
        ("P5DT7H31M5S", "number", 459_065),
        ("14:30:00+02:00", "number", 45_000),
        ("Dec-2019", "date", seconds(2019, 12, 1)),
        ("Dec-19", "date", seconds(2019, 12, 1)),
        ("December 2019", "date", seconds(2019, 12, 1)),
        ("12/2019", "date", seconds(2019, 12, 1)),
        ("2019Q4", "date", seconds(2019, 10, 1)),
        ("09-12-18", "date", seconds(2018, 12, 9)),
        ("3rd March 2024", "date", seconds(2024, 3, 3)),
        ("Mar 3rd, 2024 1:00 PM", "date", seconds(2024, 3, 3, 13)),
        ("2024-Mar-03", "date", seconds(2024, 3, 3)),
    ],
)
def test_spellings(text, quantity, value):
    assert parse_cell(text, quantity, Notation(day_first=True)) == value


def test_a_column_of_spreadsheet_days_scores_from_dates():
    for name, kind in (("created_at", "date"), ("x", "number")):
        training = prepared(f"{name},y\n45322,a\n45010,b\n")
        encoded, warnings = training.encoder.encode_rows([["2024-01-31"]])
        assert_array_equal(encoded.dense, training.encoded.dense[:1])
        assert (training.encoder.features[0].type, len(warnings)) == (kind, kind == "number")


def test_a_model_of_format_1_reads_as_it_did():
    features = [
        {"type": "number", "name": "share"},
        {"type": "number", "name": "took", "lenient": True},
        {"type": "category", "name": "release", "categories": ["3", "2.1"], "notation": {"thousands": ","}},
    ]
    stored = upgrade_description({"version": 1, "encoder": {"features": features}})["encoder"]
    encoder = Encoder.from_json(Encoder.from_json(stored).to_json())
    assert_array_equal(encoder.encode_rows([["15%", "25:00", "2.10"]])[0].dense, [[15, np.nan, 1]])


@pytest.mark.parametrize(
    ("form", "first", "words"),
    [
        ("%d/%m/%y", date(1940, 1, 15), "read as 1940 to 1999"),
        ("%d-%m-%y", date(1960, 1, 15), "read as 1960 to 2019"),
        ("%y-%m-%d", date(1969, 1, 15), "year first"),
        ("%d.%m.%y", date(1970, 1, 15), None),
    ],
)
def test_two_digit_years(form, first, words):
    days = [first + timedelta(73 * step) for step in range(300)]
    table = one_column([day.strftime(form) for day in days])
    assert table.parse("x", "date", table.column("x").notation).values.tolist() == [
        seconds(day.year, day.month, day.day) for day in days
    ]
    assert [words in warning for warning in table.warnings] == [True] * bool(words)
    encoder = prepared(one_column(days)).encoder
    assert_array_equal(
        *(encoder.encode_rows([[days[9].strftime(each)]])[0].dense for each in ("%d %b %y", "%F"))
    )


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["$1", "€2", "$3"], "mixes '$', '€'"),
        (["15%", "20", "30"], "15% is read as 15"),
        (["2024-01-31 10:00+02:00", "2024-01-31 11:00"], "with a zone and without"),
        ([f"{hours}h{hours % 7}m" for hours in range(30)], "not understood as numbers or dates"),
    ],
)
def test_what_cannot_be_known_is_said(cells, words):
    training = prepared(
        table_of(
            x=cells,
            n=[row % 2 / 2 for row in range(len(cells))],
            y=[min(row % 3, 1) for row in range(len(cells))],
        )
    )
    assert any(words in warning and "'x'" in warning for warning in training.warnings)


@pytest.mark.parametrize("sign", [-1, 1])
def test_magnitudes_past_single_precision_keep_their_order(sign):
    values = sorted([0.0, *(10.0 ** (sign * power) for power in range(0, 300, 5))])
    training = prepared(one_column(values))
    assert (np.diff(training.encoded.dense[:, 0]) > 0).all()
    assert_array_equal(
        training.encoder.encode_rows([[value] for value in values])[0].dense, training.encoded.dense
    )


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "__index_level_0__", "index"])
def test_a_saved_index_that_repeats_is_no_feature(name):
    training = prepared(as_csv([[name, "x", "y"], *([row % 20, row / 7, row % 2] for row in range(60))]))
    assert (training.encoder.names, training.ignored[0].reason) == (["x"], "row number")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, None),
        ({"age": 95, "gaps": None}, None),
        ({"age": None}, "'age' has no value in 1 row"),
        ({"plan": None}, "'plan' has no value in 1 row"),
        ({"day": None}, "'day' has no value in 1 row"),
        ({"age": 999}, "'age' is far outside training's range of about 10 to 70"),
        ({"age": -999}, "'age' is far outside"),
    ],
)
def test_a_prediction_says_when_it_is_guessing(change, words):
    columns = {"age": [18, 67], "gaps": [1, None], "plan": ["a", "b"], "day": ["2024-01-01", "2024-02-02"]}
    encoder = prepared(table_of(**columns, y=[0, 1])).encoder
    rows = [{name: cells[0] for name, cells in columns.items()} | change]
    roads = encoder.encode_rows(rows), encode_file(encoder, json.dumps(rows))
    for encoded, warnings in (
        *roads,
        *(encoder.encode_frame(kind(rows)) for kind in (pd.DataFrame, pl.DataFrame)),
    ):
        assert [words in warning for warning in warnings] == [True] * bool(words)
        assert_array_equal(encoded.dense, roads[0][0].dense)


@pytest.mark.parametrize("rows", [1, 500])
@pytest.mark.parametrize("odd", [1.0, np.nan, np.inf, 1e6])
def test_the_quick_road_for_arrays_gives_what_a_table_does(rows, odd):
    numbers = np.random.default_rng(0).normal(size=(500, 3))
    encoder = prepared(read_frame(numbers, Limits(), beside={"y": [0, 1] * 250}), ignore=["column_2"]).encoder
    numbers[0, 2], names = odd, ["column_1", "column_2", "column_3"]
    expected, warnings = encoder.encode(read_frame(numbers[:rows], Limits(), names))
    for data in (numbers[:rows], pd.DataFrame(numbers[:rows]), pl.DataFrame(numbers[:rows])):
        encoded, said = encoder.encode_frame(data, names)
        assert_array_equal(encoded.dense, expected.dense)
        assert said == warnings
