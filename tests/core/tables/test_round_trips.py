"""Any table, written in any supported form, reads back the same; and no bytes crash the reader."""

import gzip
import json
from contextlib import suppress
from datetime import date

import polars as pl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from softmargin.errors import SoftmarginError
from softmargin.tables.storage import dump_table, load_table
from tests.support.tables import as_csv, as_parquet, as_xlsx, contents, prepared, read

SEEDED = settings(max_examples=100, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))

# Each begins with a letter that no number, date or spelling of "missing" begins with.
WORDS = st.builds(
    lambda first, rest: (first + rest).strip(), st.sampled_from("bxZé"), st.text("aß€’ ,;|\"'=1", max_size=6)
)
NAMES = WORDS.map(lambda word: " ".join(word.split()))
CELLS = {
    "integer": st.integers(-(10**14), 10**14),
    "decimal": st.floats(-1e9, 1e9).map(lambda value: round(value, 4)),
    "word": WORDS,
    "date": st.dates(date(1950, 1, 1), date(2100, 1, 1)),
}


@st.composite
def tables(draw):
    """Columns by name. The first has no gaps, since a row of nothing is no row in a text file."""
    rows = draw(st.integers(1, 8))
    names = draw(st.lists(NAMES, min_size=1, max_size=4, unique=True))
    columns = {"n": draw(st.lists(CELLS["integer"], min_size=rows, max_size=rows))}
    for name in names:
        cells = CELLS[draw(st.sampled_from(list(CELLS)))]
        columns[name] = draw(st.lists(st.none() | cells, min_size=rows, max_size=rows))
    return columns


def plain(columns):
    return {
        name: [str(cell) if isinstance(cell, date) else cell for cell in cells]
        for name, cells in columns.items()
    }


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


@SEEDED
@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(".,"),
    st.booleans(),
)
def test_text_files(columns, separator, line_end, encoding, decimal, is_packed):
    rows = [
        [repr(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row]
        for row in rows_of(columns)
    ]
    data = as_csv(rows, delimiter=separator, lineterminator=line_end, quoting=2).encode(encoding)
    assert contents(read(gzip.compress(data) if is_packed else data, decimal=decimal)) == plain(columns)


@SEEDED
@given(tables())
def test_forms_with_types(columns):
    names, *rows = rows_of(plain(columns))
    objects = [dict(zip(names, row, strict=True)) for row in rows]
    for content in (
        json.dumps(objects),
        "\n".join(map(json.dumps, objects)),
        json.dumps({"columns": names, "rows": rows}),
        as_parquet(pl.DataFrame(columns)),
        as_xlsx(data=rows_of(columns)),
    ):
        assert contents(read(content)) == plain(columns)


@SEEDED
@given(tables())
def test_storage(columns):
    table = read(as_csv([["A title"], *rows_of(columns)], quoting=2), separator=",")
    loaded = load_table(dump_table(table))
    assert loaded.frame.equals(table.frame)
    last = table.names[-1]
    assert contents(load_table(dump_table(table), [last])) == {last: table.values(last)}
    assert (loaded.columns, loaded.warnings, loaded.typed) == (table.columns, table.warnings, table.typed)


PIECES = [
    "y",
    "a",
    "1",
    "0",
    "2.5",
    "1,234",
    "1e999",
    "NA",
    "1/2/2024",
    ",",
    ",",
    ";",
    "\n",
    "\n",
    "\r",
    '"',
    " ",
    "\0",
]


@settings(SEEDED, max_examples=400)
@given(
    st.binary(max_size=30)
    | st.lists(st.sampled_from(PIECES), max_size=40).map(lambda parts: "y,a\n" + "".join(parts))
)
def test_any_bytes_give_a_training_set_or_a_named_error(content):
    with suppress(SoftmarginError):
        training = prepared(read(content))
        assert training.encoded.dense.shape == (len(training.labels), len(training.encoder.levels))
