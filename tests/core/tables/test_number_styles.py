import numpy as np
import pytest

from softmargin.tables.number_styles import as_written
from softmargin.tables.storage import dump_table, load_table
from tests.support.tables import read


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("spell", [repr, "{:g}".format, "{:.2f}".format, "{:.4f}".format])
def test_a_stored_table_writes_its_numbers_as_the_file_did(spell, gap):
    numbers = np.random.default_rng(0).integers(-9000, 9000, (400, 2)) / 100
    numbers[[5, 300], 0], numbers[350, 1] = 84, -7
    rows = [[spell(a), spell(b), str(row), f"{row:04}"] for row, (a, b) in enumerate(numbers.tolist())]
    rows[9][0] = rows[320][1] = rows[330][2] = gap
    content = "".join(",".join(row) + "\n" for row in [["a", "b", "count", "code"], *rows])
    table = load_table(dump_table(read(content)))
    assert table.frame["a"].dtype.is_float()
    assert as_written(table.frame, table.styles).write_csv() == content


def test_a_number_with_more_decimals_than_the_first_rows_keeps_them():
    content = "a,b\n" + "".join(f"{row / 4:.2f},k\n" for row in range(300)) + "0.12345,k\n"
    table = read(content)
    assert as_written(table.frame, table.styles).write_csv() == content
