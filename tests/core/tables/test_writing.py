import csv
import io

import numpy as np
import pytest

from softmargin.tables.writing import write_csv


def written(columns):
    return list(csv.reader(io.StringIO(write_csv(columns).decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "-1\n=2", "=a,b"])
def test_a_formula_is_defused_in_cells_and_in_the_header(text):
    assert written({text: [text], "n": [1]}) == [[f"'{text}", "n"], [f"'{text}", "1"]]


@pytest.mark.parametrize("text", ["-1", "+1", "-1.5e-3", "+", "-", "a=b", 'say "hi", twice', "größe", "007"])
def test_numbers_lone_signs_and_other_text_stay_as_they_are(text):
    assert written({text: [text]}) == [[text], [text]]


def test_values_of_every_type():
    columns = {"a": np.array([-1.5, 2]), "b": [True, None], "c": np.array(["=x", "y"]), "d": [-1, "=x"]}
    assert written(columns)[1:] == [["-1.5", "true", "'=x", "-1"], ["2.0", "", "y", "'=x"]]


def test_no_rows_leave_the_header():
    assert written({"a": [], "b": []}) == [["a", "b"]]
