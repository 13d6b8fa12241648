import json
import pickle
from datetime import UTC, date, datetime

import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from softmargin.errors import InvalidInputError
from softmargin.features.date import date_parts
from softmargin.features.encoder import Encoder
from softmargin.limits import Limits
from softmargin.tables.reading import read_rows
from tests.support.tables import as_csv, as_parquet, as_xlsx, encode_file, prepared, read, table_of

NAN = np.nan


def encoder_of(cells, **roles):
    """The encoder of one column `x`, trained from a text file."""
    rows = [["x", "y"], *([cell, "ab"[row % 2]] for row, cell in enumerate(cells))]
    return prepared(read(as_csv(rows, delimiter="\t"), header=True), **roles).encoder


def every_road(encoder, cell):
    """One cell through each way that a row can arrive."""
    objects = [{"x": cell}]
    yield encoder.encode_rows(objects)
    yield encoder.encode_rows([[cell]])
    yield encoder.encode_rows(msgspec.convert(objects, list[encoder.row_type]))
    yield encode_file(encoder, json.dumps(objects))
    yield encode_file(encoder, as_csv([["x", "other"], [cell, "k"]]))
    yield encode_file(encoder, as_xlsx(data=[["x", "other"], [cell, "k"]]))
    yield encode_file(encoder, as_parquet(pl.DataFrame(objects)))


@pytest.mark.parametrize(
    ("training", "roles", "spellings", "value"),
    [
        (["1", "2"], {}, [1, 1.0, "1", "1.0", " 1 ", True], 1),
        (["1", "2", ""], {}, [None, "", "NA", "?"], NAN),
        (["1,5", "2,5"], {}, [1.234, "1,234", "1.234"], 1.234),
        (["1.000,5", "2,5"], {}, [1234, "1.234", "1.234,0"], 1234),
        (["1.5", "2000.5"], {}, [1234, "1,234"], 1234),
        (["1 kg", "2 kg", "3 kg", "4 kg"], {}, [7, "7 kg", "7kg"], 7),
        (["5", "5", "1"], {"categorical": ["x"]}, [1, 1.0, "1", "1.0", "01"], 1),
        (["5,5", "5,5", "1,5"], {"categorical": ["x"]}, [1.5, "1,5", "1.5"], 1),
        (["a", "a", "b", "1"], {}, [1, 1.0, "1", "1.0"], 1),
        (["007", "A12", "A12", "7", "B", "B"], {}, ["007"], 2),
        (["007", "A12", "A12", "7", "B", "B"], {}, [7, "7"], 3),
        (["False", "False", "True"], {}, [True, "True", "TRUE", "true", 1], 1),
        (["a", "a", "Café d'Or"], {}, ["Cafe\u0301 d'Or", " Café\xa0d'Or", "CAFÉ D’OR"], 1),
        (["a", "a", "A"], {}, ["A"], 1),
        (["a", "b", ""], {}, [None, "", "NA"], NAN),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_every_spelling_on_every_road_encodes_alike(training, roles, spellings, value):
    encoder = encoder_of(training, **roles)
    for cell in spellings:
        for matrix, warnings in every_road(encoder, cell):
            assert_array_equal(matrix.dense, np.float32([[value]]), err_msg=repr(cell))
            assert warnings == []


@pytest.mark.parametrize(
    ("training", "cell", "words"),
    [
        (["a", "z"], "m", "never saw: 'm'"),
        (["007", "A12"], 7, "never saw: '7'"),
        (["1", "2"], 1e300, "beyond ±3.4e38 in 1 row"),
        (["1", "2"], "-inf", "infinite"),
        (["1", "2", "3", "lots"], "few", "'few' in row 0"),
    ],
)
def test_what_cannot_be_used_is_missing_with_a_warning(training, cell, words):
    for matrix, warnings in every_road(encoder_of(training), cell):
        assert_array_equal(matrix.dense, [[NAN]])
        assert [words in warning for warning in warnings] == [True]


def test_an_unseen_category_does_not_depend_on_how_the_others_sort():
    results = [encoder_of(cells).encode_rows([["m"]]) for cells in (["a", "b"], ["y", "z"], ["a", "z"])]
    assert all(np.isnan(matrix.dense).all() and warnings == results[0][1] for matrix, warnings in results)


def test_a_parquet_integer_column_with_a_null():
    content = as_parquet(pl.DataFrame({"x": [1, None]}))
    assert_array_equal(encode_file(encoder_of(["1", "2"]), content)[0].dense, [[1], [NAN]])
    assert_array_equal(encode_file(encoder_of(["1", "2"], categorical=["x"]), content)[0].dense, [[0], [NAN]])


@pytest.fixture(scope="module")
def two_columns():
    return prepared("a,Long Name,y\n1,2,p\n3,4,q\n").encoder


def test_columns_are_matched_by_name(two_columns):
    for matrix, _ in (
        two_columns.encode_rows([{"Long Name": 2, "extra": [], "a": 1}]),
        two_columns.encode_rows([{"long_name": 2, " A": 1}]),
        two_columns.encode_rows([[2, "extra", 1]], ["LONG NAME", "other", "a"]),
        encode_file(two_columns, "LongName,a\n2,1\n"),
    ):
        assert_array_equal(matrix.dense, [[1, 2]])
        assert matrix.dense.flags.c_contiguous
        assert matrix.dense.flags.writeable  # numba would compile again for a read-only array


@pytest.mark.parametrize("name", ["distance, km", 'a"b', "größe", "a\\b", "^x$"])
def test_awkward_names_work_and_come_back_unchanged(name):
    encoder = prepared(as_csv([[name, "y"], [1, "p"], [2, "q"]])).encoder
    rows = msgspec.json.decode(json.dumps([{name: 5}]), type=list[encoder.row_type])
    assert encoder.names == [name]
    assert encoder.encode_rows(rows)[0].dense == encode_file(encoder, as_csv([[name], [5]]))[0].dense == 5


@pytest.mark.parametrize(
    ("rows", "columns", "words"),
    [
        ([{"a": 1}], None, "no column 'Long Name'"),
        ([{"a": 1, "Long Name": 2}, {"a": 1, "Lung Name": 2}], None, "in row 1. Did you mean 'Lung Name'"),
        ([[1]], ["a"], "no column 'Long Name'"),
        ([[1, 2], [1]], None, "Row 1 has 1 value,"),
        ([[1, 2], "ab"], None, "Row 1 is 'ab', not an array"),
        ([{"a": 1, "Long Name": 2}, [1, 2]], None, "Row 1 .* not an object"),
        ([[1, 2, 3]], ["a", "a", "Long Name"], "'a' more than once"),
        ([[1, 2], ["old", 2]], None, "'a' holds 'old' in row 1, but the model needs a number"),
        ([[[1], 2]], None, "'a' holds '\\[1\\]' in row 0"),
    ],
)
def test_refusals_name_column_row_and_value(two_columns, rows, columns, words):
    with pytest.raises(InvalidInputError, match=words):
        two_columns.encode_rows(rows, columns)


def test_no_rows(two_columns):
    for matrix, _ in (
        two_columns.encode_rows([]),
        encode_file(two_columns, "a,Long Name\n"),
        encode_file(two_columns, "[]"),
    ):
        assert matrix.dense.shape == (0, 2)


def test_a_model_trained_without_a_header_reads_rows_without_one():
    training = prepared("p,red,big\nq,blue,small\np,red,big\n", target="column_1")
    for content in ("q,blue,small\n", "blue,small\n", "column_3,column_2\nsmall,blue\n"):
        assert_array_equal(encode_file(training.encoder, content)[0].dense, training.encoded.dense[[1]])


def test_dates_are_read_in_the_order_that_training_showed():
    training = prepared("x,y\n01/02/2024,p\n25/03/2024,q\n")
    for cell in ("01/02/2024", "2024-02-01", "1 Feb 2024"):
        for matrix, _ in every_road(training.encoder, cell):
            assert_array_equal(matrix.dense, training.encoded.dense[[0]])
    native = as_parquet(pl.DataFrame({"x": [date(2024, 2, 1)]}))
    assert_array_equal(encode_file(training.encoder, native)[0].dense, training.encoded.dense[[0]])
    assert list(training.encoder.sources) == [0, 0, 0, 0]  # the hour never varies


def test_a_date_that_a_spreadsheet_wrote_as_a_number_is_read_with_a_warning():
    training = prepared("x,y\n2024-01-31 18:00,p\n2023-03-25,q\n")
    for matrix, warnings in every_road(training.encoder, 45322.75):
        assert_array_equal(matrix.dense, training.encoded.dense[[0]])
        assert ["'45322.75' in row 0" in text and "is 2024-01-31" in text for text in warnings] == [True]
    with pytest.raises(InvalidInputError, match="needs a date"):
        training.encoder.encode_rows([[2024]])


def test_an_open_date_order_is_refused_until_an_option_settles_it():
    training = prepared("x,y\n2024-02-01,p\n2024-03-25,q\n")
    with pytest.raises(InvalidInputError, match="`day_first`"):
        encode_file(training.encoder, "x\n01/02/2024\n")
    assert_array_equal(
        encode_file(training.encoder, "x\n01/02/2024\n", day_first=True)[0].dense, training.encoded.dense[[0]]
    )
    assert_array_equal(
        training.encoder.encode_rows([["01/02/2024"]], day_first=True)[0].dense, training.encoded.dense[[0]]
    )


@settings(deadline=None, derandomize=True)
@given(st.dates())
def test_date_parts_follow_the_calendar(day):
    seconds = datetime(day.year, day.month, day.day, 6, 30, tzinfo=UTC).timestamp()
    parts = date_parts(seconds, ["month", "day", "weekday", "hour"], 0)
    assert parts == [day.month, day.day, day.weekday(), 6.5]


@pytest.mark.parametrize(("start", "step"), [(1_700_000_000, 7), (1_700_000_000_000, 7), (48.8566, 1e-7)])
def test_small_steps_between_large_values_survive(start, step):
    values = [start + step * row for row in range(100)]
    training = prepared(table_of(x=values, y=[0, 1] * 50))
    assert np.all(np.diff(training.encoded.dense[:, 0]) > 0)
    assert_array_equal(
        training.encoder.encode_rows([[value] for value in values])[0].dense, training.encoded.dense
    )


MIXED = prepared(
    table_of(
        number=[1.5, 2, 3],
        stamp=[1.7e9, 1.7e9 + 5, None],
        kind=["a", "1", "true"],
        day=["2024-01-31", "2023-05-05 10:00", None],
        y=[0, 1, 0],
    )
).encoder
NUMBERS = (
    st.none() | st.floats() | st.integers() | st.sampled_from([True, "1,5", "1,234", "NA", "x", 10**400])
)
KINDS = st.sampled_from([None, NAN, "a", "A", " a", "new", 1, 1.0, True, False, "TRUE", 2.5, ["a"]])
DAYS = st.sampled_from([None, "", "2024-02-29", "13/01/2024", "02/01/2024", "2024-01-01T10:00:00Z", 5])


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.tuples(NUMBERS, NUMBERS, KINDS, DAYS), min_size=1, max_size=3))
def test_rows_and_tables_give_the_same_matrix_and_messages(rows):
    def outcome(encode):
        try:
            matrix, warnings = encode()
        except InvalidInputError as error:
            return str(error)
        assert not np.isinf(matrix.dense).any()
        return str(matrix.dense.tolist()).replace("-0.0", "0.0"), warnings

    table = read_rows(rows, None, Limits(), expected=MIXED.names)
    assert outcome(lambda: MIXED.encode_rows(rows)) == outcome(lambda: MIXED.encode(table))


def test_an_encoder_survives_json_and_pickling():
    assert Encoder.from_json(json.loads(json.dumps(MIXED.to_json()))).features == MIXED.features
    assert pickle.loads(pickle.dumps(MIXED)).features == MIXED.features


@pytest.mark.parametrize(
    "features",
    [
        None,
        [],
        [{"type": "number", "name": "a"}] * 2,
        [{"type": "code", "name": "a"}],
        [{"type": "number", "name": "a", "offset": NAN}],
        [{"type": "number", "name": "a", "notation": {"thousands": "1"}}],
        [{"type": "category", "name": "a", "categories": []}],
        [{"type": "date", "name": "a", "parts": ["era"]}],
    ],
)
def test_a_damaged_schema_is_refused(features):
    with pytest.raises(InvalidInputError, match="damaged"):
        Encoder.from_json({"features": features})


@pytest.mark.parametrize(
    "training", [["1.5", "2000.25"], ["1.234,5", "2,5"], ["5 kg", "900 kg"], ["9%", "80%"]]
)
@pytest.mark.parametrize("cell", ["12", "-0.5", "1.234", "1.5", "2,5", "99999999", "many"])
def test_numbers_as_text_in_a_few_rows_of_a_frame_read_as_in_many(training, cell):
    encoder = encoder_of(training)

    def first_of(rows):
        try:
            encoded, warnings = encoder.encode_frame(pl.DataFrame({"x": [cell] * rows}))
        except InvalidInputError as error:
            return str(error)[:30]
        return str(encoded.dense[0]), len(warnings)

    assert first_of(1) == first_of(300)
