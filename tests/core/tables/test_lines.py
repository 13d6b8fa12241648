"""Every row of a file is read, or reported, and can be found again."""

import io
import json
import zipfile

import numpy as np
import pytest
import xlsxwriter

from softmargin.errors import InvalidInputError, MalformedInputError, TooLargeError
from softmargin.limits import Limits
from softmargin.tables.reading import ReadOptions, read_file
from softmargin.tables.storage import dump_table, load_rows, load_table
from tests.support.tables import as_csv, as_xlsx, contents, read

HEADER = ["n", "note", "x"]


def workbook(fill):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet("data")
        for row, cells in enumerate([["a", "b", "c"], *([row, 2 * row, "k"] for row in range(1, 51))]):
            sheet.write_row(row, 0, cells)
        fill(book, sheet)
    return stream.getvalue()


@pytest.mark.parametrize("seed", range(20))
def test_each_row_keeps_its_line_whatever_lies_between(seed):
    random = np.random.default_rng(seed)
    rows, numbers = [*[["A title"]] * random.integers(2), HEADER], []
    for number in range(30):
        rows += [[], [None] * 3, HEADER][: random.choice([0, 0, 0, 0, 1, 2, 3]) if number else 0]
        rows.append([number, str(random.choice(["plain", "a, b", 'say "hi"', "two\nlines"])), number / 4])
        numbers.append(len(rows))
    text = as_csv(rows, lineterminator="\r\n" if seed % 2 else "\n")
    if seed % 3 == 0:
        text = text.replace("plain", 'a 5" nail')  # not RFC 4180, so the other parser reads it
    lines = text.split("\n")
    for expected in (None, ["n", "x"]):
        table, sheet = read(text, expected), read(as_xlsx(data=rows), expected)
        assert table.values("n") == sheet.values("n") == list(range(30))
        assert [lines[line - 1].split(",")[0] for line in table.line_numbers()] == list(map(str, range(30)))
        assert sheet.line_numbers() == numbers
        assert table.skipped == sheet.skipped == (len(rows) > 31) == bool(table.warnings)
    assert load_table(dump_table(table)).line_numbers() == table.line_numbers()


@pytest.mark.parametrize("seed", range(30))
def test_stray_quotes_and_fields_never_lose_a_row_in_silence(seed):
    random = np.random.default_rng(seed)
    lines = [f"{row},cable,{row / 2}" for row in range(20)]
    faults = ['"', '"big', 'big"', r'"27\" wide"', '"a" b', "a,b", None]
    for row in random.choice(np.arange(2, 20), 2, replace=False):
        fault = faults[random.integers(len(faults))]
        lines[row] = f"{row},{row / 2}" if fault is None else lines[row].replace("cable", fault)
    try:
        table, messages = read("\n".join([",".join(HEADER), *lines]), HEADER), None
    except (InvalidInputError, MalformedInputError) as error:
        messages = [str(error)]
    if messages or table.values("x") != [row / 2 for row in range(20)]:
        assert "line " in (messages or table.warnings)[0].lower()


def test_quotes_escaped_with_a_backslash_are_read():
    assert read('a,b\n"27\\" wide",1\nx,2\n"9\\"",3\n').values("a") == ['27" wide', "x", '9"']
    assert read('a,b\n"C:\\",1\n"D:\\",2\n').values("a") == ["C:\\", "D:\\"]


def test_two_stray_quotes_are_reported_and_an_address_is_not():
    assert "line 3 makes one row of 3 lines" in read('a,b\n1,x\n2,"\n3,y\n4,"\n5,z\n').warnings[0]
    assert read('a,b\n"1 Main St, Apt 4\nLeeds",yes\n"2 High St, Apt 1\nYork",no\n').warnings == []


def test_a_short_row_is_found_beside_quoted_separators_and_empty_fields():
    [warning] = read('a,b,c\n1,"x,y,z",3\n4,x,\n7,8\n1,x,2\n').warnings
    assert "1 row, beginning on line 4" in warning


@pytest.mark.parametrize(
    ("content", "lines", "words"),
    [
        ("sep=;\na;b\n1;2\n", [3], None),
        ("a,b\n-,-\n1,x\n2,y\n", [3, 4], "units"),
        ("a,b,c\nkg,-,-\n1,2,x\n2,3,y\n", [3, 4], "units"),
        ('a,b\n1,2\n\ufeff"a","b"\n3,4\n', [2, 4], "repeated 1 time, first on line 3"),
        ("a,b,c\n1,2,3\n4,5,6\n\nMade on Monday\n", [2, 3], "empty row"),
        ("a,b,\n1,2,\n3,4,\n5,6,7\n", [2, 3, 4], "'7' on line 4"),
        ('note\n""\nlate\n""\n', [2, 3, 4], None),
        ("note\nlate\n\nlost\n", [2, 4], "empty row"),
        ("note\r\nlate\r\n\r\n", [2], "empty lines at the end"),
        ('{"a": 1}\n\n{"a": 2}\n', [1, 3], None),
        (json.dumps([{"a": 1}, {"a": 2}], indent=1), None, None),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_lines(content, lines, words):
    table = read(content)
    assert table.line_numbers() == lines
    assert words in table.warnings[0] if words else not table.warnings


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,b\n1,2\nb,a\n3,4\n", "Line 3 repeats the header in another order"),
        ("a,b\nKöln,1\n".encode() + b"Orl\xe9ans,2\n", "line 3 has a byte that is not"),
    ],
)
def test_refusals_name_the_line(content, words):
    with pytest.raises(InvalidInputError, match=words):
        read(content)


def test_merged_cells_fill_their_rows():
    table = read(workbook(lambda book, sheet: sheet.merge_range("C2:C4", "north")))
    assert (table.values("c")[:4], table.warnings) == (["north"] * 3 + ["k"], [])


@pytest.mark.parametrize(("result", "words"), [(0, "count as 0"), ("", "count as missing"), (5, None)])
def test_formulas_with_no_stored_result_are_reported(result, words):
    warnings = read(workbook(lambda book, sheet: sheet.write_formula("B3", "=A3*2", None, result))).warnings
    assert ["B3" in warning and words in warning for warning in warnings] == [True] * bool(words)


def test_a_stray_cell_is_left_out_or_named():
    near = read(workbook(lambda book, sheet: sheet.write("K90", "oops")))
    assert (near.names, near.rows, "'oops' on line 90" in near.warnings[0]) == (["a", "b", "c"], 50, True)
    with pytest.raises(TooLargeError, match="as far as BX900000"):
        read(workbook(lambda book, sheet: sheet.write("BX900000", "oops")))


def test_a_sheet_that_is_not_read_counts_against_no_limit():
    def add_sheet(book, sheet):
        other = book.add_worksheet("other")
        other.write_column("A1", range(3000))
        other.write("XFD1000000", 1)

    data = workbook(add_sheet)
    assert zipfile.ZipFile(io.BytesIO(data)).getinfo("xl/worksheets/sheet2.xml").file_size > 50_000
    assert read_file(data, ReadOptions(), Limits(rows=100, bytes=50_000)).rows == 50


def test_a_few_stored_rows_are_read_without_the_others():
    rows = [[row, f"a note on row {row}", row / 3] for row in range(60_000)]
    text = as_csv([["*", "^n.*$", "x"], *rows[:9], [], *rows[9:]])
    data, fetched = dump_table(read(text)), []

    def read_range(start, stop):
        fetched.append(data[start:stop])
        return fetched[-1]

    table = load_rows(read_range, [59_999, 3, 59_998, 3], ["*", "^n.*$"])
    assert contents(table) == {"*": [59_999, 3, 59_998, 3], "^n.*$": [rows[row][1] for row in (-1, 3, -2, 3)]}
    assert table.line_numbers() == [60_002, 5, 60_001, 5]
    assert sum(map(len, fetched)) < len(data) / 3
    assert load_rows(read_range, []).rows == 0
    assert dump_table(load_table(data)) == data
