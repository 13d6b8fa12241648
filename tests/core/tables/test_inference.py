import pytest

from tests.support.tables import as_csv, read

COUNTS = [str(number) for number in range(40)]


def read_column(cells, **options):
    return read(as_csv([["x", "y"], *([cell, "k"] for cell in cells)], delimiter="\t"), **options)


@pytest.mark.parametrize(
    ("cells", "kind", "missing", "warning"),
    [
        (["1", "2.5", "NA", "-", "None", ""], "number", 4, None),
        (["00202", "00043", "?"], "category", 1, None),
        (["$1,200.50", "$3", "(4)"], "number", 0, None),
        ([f"{count} kg" for count in COUNTS], "number", 0, None),
        ([*COUNTS, "about 7"], "number", 1, "'about 7' in row 40 (line 42). Those count as missing"),
        (COUNTS + ["unknown"] * 20, "number", 20, "20 other values"),
        (["1", "2", "3", "many"], "number", 1, "'many' in row 3"),
        (["0", "1", "2", "3+"] * 5, "category", 0, "read as categories"),
        (["007"] * 30 + ["A12"], "category", 0, None),
        (["None", "Mild", "NA", "?", ""], "category", 3, None),
        (["TRUE", "false"], "category", 0, None),
        (["1 kg", "2 kg", "3 lb", "4 kg", "5 kg"], "category", 0, None),
        ([f"shop {row % 3000} north" for row in range(6000)], "category", 0, None),
        ([f"name {count}" for count in COUNTS], "text", 0, None),
        ([f"it was what it was on day {count}" for count in COUNTS] + ["ok"] * 100, "text", 0, None),
        (["2024-01-31", "1 Feb 2024", ""], "date", 1, None),
        (["01/02/2024"] * 900 + ["13/02/2024"], "date", 0, None),
        (["2024-01-31"] * 10 + ["soon"], "date", 1, "'soon' in row 10"),
        (["", ""], "category", 2, None),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_column_types(cells, kind, missing, warning):
    table = read_column(cells, header=True)
    assert (table.columns[0].type, table.columns[0].missing) == (kind, missing)
    assert [warning in text for text in table.warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("x;y\n1.234;1,5\n12;2\n", {}, [1234, 12]),
        ("x;y\n1.234;1.5\n12;2\n", {}, [1.234, 12]),
        ("x;y\n1.234;1,5\n0.5;2\n", {}, [1.234, 0.5]),
        ('x,y\n"1,234",a\n12,b\n', {}, [1234, 12]),
        ("x;y\n1,234;a\n12;b\n", {"decimal": ","}, [1.234, 12]),
        ("x;y\n1,234;a\n12;b\n", {"decimal": "."}, [1234, 12]),
    ],
)
def test_the_column_then_the_option_then_the_file_settle_a_mark(content, options, values):
    assert read(content, **options).values("x") == values


def test_one_date_column_shows_the_order_of_another():
    assert read("a,b\n01/02/2024,13/02/2024\n").column("a").notation.day_first is True
    assert read("a,b\n01/02/2024,x\n", day_first=False).column("a").notation.day_first is False
