import gzip
import io
import json
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter

from softmargin.errors import InvalidInputError, MalformedInputError, TooLargeError
from softmargin.limits import Limits
from softmargin.tables.reading import ReadOptions, read_file, read_rows
from tests.support.tables import as_csv, as_parquet, as_xlsx, contents, read

CLEAN = "city,größe,age\nKöln,1.5,30\nSão Paulo,,41\nKöln,2.25,52\n"
CONTENTS = {"city": ["Köln", "São Paulo", "Köln"], "größe": [1.5, None, 2.25], "age": [30, 41, 52]}
ROWS = [list(CONTENTS), *map(list, zip(*CONTENTS.values(), strict=True))]
OBJECTS = [dict(zip(CONTENTS, row, strict=True)) for row in ROWS[1:]]

SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": as_csv(ROWS, delimiter=" ", quoting=1),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("2.25", '"2,25"'),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed name": CLEAN.replace("größe", "gro\u0308ße"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1).replace("41\n", "41\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces around": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace(",", ", ").replace("1.5", '"1.5" '),
    "all quoted": as_csv(ROWS, quoting=1),
    "empty rows around": "\n" + CLEAN + ",,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("age,", "age"),
    "fence": f"```csv\n{CLEAN}```\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON": json.dumps(OBJECTS, indent=2),
    "JSON with NaN": json.dumps(OBJECTS).replace("null", "NaN"),
    "JSON arrays": json.dumps({"columns": ROWS[0], "rows": ROWS[1:]}),
    "JSON columns": json.dumps(CONTENTS),
    "JSON columns from pandas": json.dumps(
        {name: dict(enumerate(cells)) for name, cells in CONTENTS.items()}
    ),
    "JSON rows by number": json.dumps(dict(enumerate(OBJECTS))),
    "JSON Lines": "\n".join(map(json.dumps, OBJECTS)),
    "Parquet": as_parquet(pl.DataFrame(CONTENTS)),
    "xlsx": as_xlsx(data=ROWS),
    "xlsx away from the corner": as_xlsx(data=[[], *([None, *row] for row in ROWS)]),
} | {
    f"missing as {word}": CLEAN.replace(",,", f",{word},") for word in ("NA", "?", "#N/A", "null", "nan", " ")
}

SAME_WITH_A_WARNING = {
    "title": ("Report for May\n\n" + CLEAN, "Report for May"),
    "padded title": ("Report,,\n,,\n" + CLEAN, "Report"),
    "comments": ("# made by: a, b\n# on Monday\n" + CLEAN, "2 lines"),
    "group names": ("Place,Person,\n" + CLEAN, "Place"),
    "empty rows within": (CLEAN.replace("30\n", "30\n\n  \n,,\n") + "\n", "3 empty rows, first where row 1"),
    "units": (CLEAN.replace("age\n", "age\n,m,years\n"), "units"),
    "totals": (CLEAN + "Total,3.75,123\n", "totals"),
    "title in a sheet": (as_xlsx(data=[["Report"], [], *ROWS]), "Report"),
    "notes sheet first": (as_xlsx(notes=[["Read me"], ["first"]], data=ROWS), "`sheet`"),
    "absent key": (json.dumps(OBJECTS).replace('"gr\\u00f6\\u00dfe": null, ', ""), "absent from 1 row"),
}


@pytest.mark.parametrize("expected", [None, ["age", "city"]], ids=["training", "prediction"])
@pytest.mark.parametrize("form", SAME)
def test_every_form_reads_as_the_clean_file(form, expected):
    table = read(SAME[form], expected)
    assert contents(table) == CONTENTS
    assert [column.type for column in table.columns] == ["category", "number", "number"]
    assert table.warnings == []


@pytest.mark.parametrize("expected", [None, ["age", "city"]], ids=["training", "prediction"])
@pytest.mark.parametrize("form", SAME_WITH_A_WARNING)
def test_what_is_skipped_or_assumed_is_said(form, expected):
    content, words = SAME_WITH_A_WARNING[form]
    table = read(content, expected)
    assert contents(table) == CONTENTS
    assert [words in warning for warning in table.warnings] == [True]


@pytest.mark.parametrize("form", ["clean", "gzip", "Parquet", "xlsx"])
def test_a_path_reads_as_its_bytes(form, tmp_path):
    content, path = SAME[form], tmp_path / "any [name].txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    assert contents(read_file(path, ReadOptions(), Limits())) == CONTENTS


@pytest.mark.parametrize(
    ("content", "options", "names", "rows"),
    [
        ("1,2.5,a\n3,4.5,b\n", {}, ["column_1", "column_2", "column_3"], 2),
        ("1,5;2,5\n3,5;4,5\n", {}, ["column_1", "column_2"], 2),
        ("?,2,a\n3,4,a\n", {}, ["column_1", "column_2", "column_3"], 2),
        ("1,,,\n1,2,3,4\n5,6,7,8\n", {}, ["column_1", "column_2", "column_3", "column_4"], 3),
        ("red,yes\nblue,no\nred,yes\n", {}, ["column_1", "column_2"], 3),
        ("colour,y\nblue,no\nred,yes\n", {}, ["colour", "y"], 2),
        ("colour,y\nblue,no\n", {"header": False}, ["column_1", "column_2"], 2),
        ("7,8\n1,2\n", {"header": True}, ["7", "8"], 1),
        ("0,1,2\n5.5,3.5,1\n", {}, ["0", "1", "2"], 1),
        ("land,2019,2020\nfr,5,6\nde,7,8\n", {}, ["land", "2019", "2020"], 2),
        (",x\n0,5\n1,6\n", {}, ["column_1", "x"], 2),
        ('"x","y"\n"1",5,"a"\n"2",6,"b"\n', {}, ["column_1", "x", "y"], 2),
        ("a,a,A,a_2\n1,2,3,4\n", {}, ["a", "a_3", "A", "a_2"], 1),
        ("#,x\n1,5\n", {}, ["#", "x"], 1),
        ("[id],[x]\n1,5\n", {}, ["[id]", "[x]"], 1),
        ("x^2,y\n1,5\n", {}, ["x^2", "y"], 1),
        ("^a.*$,*\n1,5\n,\n", {}, ["^a.*$", "*"], 1),
        ("PAR1,y\n1,5\n", {}, ["PAR1", "y"], 1),
        ("€,y\n1,5\n".encode("cp1252"), {}, ["€", "y"], 1),
        ("€,y\n−1,5\n", {}, ["€", "y"], 1),
        ("город,y\n1,5\n".encode("cp1251"), {"encoding": "cp1251"}, ["город", "y"], 1),
        ("home town\nNew York\nRome\n", {}, ["home town"], 2),
        ("x\n1,5\n2,5\n", {"separator": ";"}, ["x"], 2),
        ('{"a": 1, "rows": 2}', {}, ["a", "rows"], 1),
        ("[[1, 2], [3, 4]]", {}, ["column_1", "column_2"], 2),
        ("[1, 2]\n[3, 4]\n", {}, ["column_1", "column_2"], 2),
        (as_xlsx(a=[["x"], [1]], b=[["y"], [1], [2]]), {"sheet": "B"}, ["y"], 2),
        (as_xlsx(a=[["x"], [1]], b=[["y"], [1], [2]]), {"sheet": "2"}, ["y"], 2),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_headers(content, options, names, rows):
    table = read(content, **options)
    assert (table.names, table.rows) == (names, rows)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ('a,b\n5" nail,1\n6" nail,2\n', ['5" nail', '6" nail']),
        ('a,b\n"two\nlines, here",1\n"say ""hi""",2\n', ["two\nlines, here", 'say "hi"']),
        ("a,b\n007,1\n12,2\n", ["007", "12"]),
        ("a,b\n9007199254740993,1\n", [9007199254740993]),
        ("a,b\n123456789012345678901,1\n", ["123456789012345678901"]),
        ("a,b\n1,1\nNA,NA\n\n2,2\n", [1, None, 2]),
        ("a,b\n" + "1,1\n" * 500 + "2.5,1\n", [1] * 500 + [2.5]),
        ("a,b\n" + "1,1\n" * 500 + "A1,1\n", [1] * 500 + ["A1"]),
        ("a,b\n" + "x,1\n" * 500 + 'y, "1"\n', ["x"] * 500 + ["y"]),
        ('[{"a": "NaN"}, {"a": "x"}]', ["NaN", "x"]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_cells_keep_what_they_say(content, values):
    assert read(content).values("a") == values


def test_short_rows_are_padded_with_a_warning():
    table = read("a,b,c\n1,2,3\n4,5,6\n7,8\n")
    assert table.values("c") == [3, 6, None]
    assert "fewer than 3 fields" in table.warnings[0]


def test_parquet_types_become_plain_ones():
    frame = pl.DataFrame(
        {
            "day": [date(2024, 1, 31)],
            "moment": pl.Series([datetime(2024, 1, 31, 1)]).dt.replace_time_zone("Europe/Paris"),
            "clock": [time(0, 1)],
            "span": [timedelta(minutes=2)],
            "price": [Decimal("1.50")],
            "kind": pl.Series(["a"], dtype=pl.Categorical),
            "tags": [["a", "b"]],
            "raw": [b"\xff"],
            "nothing": [None],
        }
    )
    values = ["2024-01-31", "2024-01-31 00:00:00.000000", 60, 120, 1.5, "a", '["a","b"]', "ff", None]
    assert [cell for [cell] in contents(read(as_parquet(frame))).values()] == values


def zipped(name: str, content: bytes) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "options", "error", "words"),
    [
        (b"", {}, InvalidInputError, "empty"),
        (" \n\n", {}, InvalidInputError, "no values"),
        ("a,b\n", {}, InvalidInputError, "no rows"),
        ("[]", {}, InvalidInputError, "no rows"),
        ("a,b\n1,2\n3,4\n5,6,7\n", {}, InvalidInputError, "Line 4 has 3 fields"),
        ('a,b\n1,2\n3,"4\n5,6\n', {}, MalformedInputError, "line 3 is never closed"),
        ("a;b\n1,234;x\n12;y\n", {}, InvalidInputError, "'a' holds '1,234' in row 0.*`decimal`"),
        ("a;b\n12;x\n1.234;y\n", {}, InvalidInputError, "'a' holds '1.234' in row 1.*`decimal`"),
        ("a,b\n01/02/2024,x\n", {}, InvalidInputError, "'01/02/2024' in row 0.*`day_first`"),
        (b"a,b\n\x81\x8d,1\n", {}, InvalidInputError, "`encoding`"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, InvalidInputError, "`encoding`"),
        ("a,b\n", {"encoding": "klingon"}, InvalidInputError, "klingon"),
        (b"a,b\n\xff,1\n", {"encoding": "utf-8"}, InvalidInputError, "0xff"),
        ('[{"a": 1},]', {}, MalformedInputError, "trailing comma"),
        ('// note\n[{"a": 1}]', {}, MalformedInputError, "not valid JSON"),
        ('[{"a": 1}, [2]]', {}, InvalidInputError, "Row 1 .* not an object"),
        ('{"a": [1, 2], "b": [3]}', {}, InvalidInputError, "not columns of the same rows"),
        ('{"items": [{"a": 1}, {"a": 2}]}', {}, InvalidInputError, "'items'.*`rows`"),
        ("[[1, 2], [3]]", {}, InvalidInputError, "Row 1 has 1 value,"),
        ('{"columns": ["a", "a"], "rows": [[1, 2]]}', {}, InvalidInputError, "'a' more than once"),
        ('[{"a": ' + "[" * 40 + "]" * 40 + "}]", {}, InvalidInputError, "32 levels"),
        ("[" * 100_000, {}, InvalidInputError, "32 levels"),
        (SAME["gzip"][:-9], {}, MalformedInputError, "gzip"),
        (SAME["Parquet"][:-9], {}, MalformedInputError, "Parquet"),
        (SAME["xlsx"][:-99], {}, MalformedInputError, "xlsx"),
        (SAME["xlsx"], {"sheet": "other"}, InvalidInputError, "The sheets are 'data'"),
        (zipped("a.csv", b"a,b"), {}, InvalidInputError, "zip archive"),
        (b"%PDF-1.7", {}, InvalidInputError, "a PDF"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_the_cause(content, options, error, words):
    with pytest.raises(error, match=words):
        read(content, **options)


@pytest.mark.parametrize("form", ["clean", "gzip", "JSON", "JSON Lines", "JSON arrays", "Parquet", "xlsx"])
@pytest.mark.parametrize(("limit", "size"), [("rows", 3), ("columns", 3), ("cells", 9)])
def test_limits_are_exact(form, limit, size):
    data = SAME[form].encode() if isinstance(SAME[form], str) else SAME[form]
    assert read_file(data, ReadOptions(), Limits(**{limit: size})).rows == 3
    with pytest.raises(TooLargeError, match=f"{size - 1} {limit}"):
        read_file(data, ReadOptions(), Limits(**{limit: size - 1}))


@pytest.mark.parametrize(
    "data",
    [
        b"0" * 10**6,
        gzip.compress(b"0" * 10**6),
        zipped("xl/workbook.xml", b"0" * 10**6),
        as_parquet(pl.DataFrame({"a": ["x" * 1000] * 1000})),
    ],
    ids=["plain", "gzip", "xlsx", "Parquet"],
)
def test_the_byte_limit_holds_after_decompression(data):
    with pytest.raises(TooLargeError, match="100,000 bytes"):
        read_file(data, ReadOptions(), Limits(bytes=100_000))


def test_a_sheet_with_two_cells_far_apart_is_refused_before_it_is_loaded():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("ZZ1000000", 1)
    with pytest.raises(TooLargeError, match="cells"):
        read(stream.getvalue())


def test_decoded_rows_read_as_a_file_does():
    assert contents(read_rows(OBJECTS, None, Limits())) == CONTENTS
    assert contents(read_rows(ROWS[1:], ROWS[0], Limits())) == CONTENTS
