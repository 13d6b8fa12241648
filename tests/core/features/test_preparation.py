from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from examples.make_churn import make_table
from softmargin.errors import InvalidInputError
from softmargin.features.preparation import check
from softmargin.features.roles import Roles
from softmargin.limits import Limits
from tests.support.tables import encode_file, prepared, read, table_of

ROWS = 200
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=ROWS).tolist()
LABELS = RANDOM.integers(2, size=ROWS).tolist()
SHUFFLED = RANDOM.permutation(ROWS).tolist()
PRICES = RANDOM.choice(10**6, ROWS, replace=False).tolist()


def with_column(name, cells, labels=LABELS, **roles):
    return prepared(table_of(**{name: cells}, noise=NOISE, y=labels), **roles)


@pytest.mark.parametrize(
    ("name", "cells", "reason", "names_rows"),
    [
        ("customerID", [f"{price}-AB" for price in PRICES], "id", True),
        ("token", [f"t{price}" for price in PRICES], "id", True),
        ("PassengerId", SHUFFLED, "id", True),
        ("id", PRICES, "id", True),
        ("account_number", PRICES, "id", True),
        ("Unnamed: 0", PRICES, "id", True),
        ("column_1", PRICES, "id", True),
        ("patient_id", PRICES[:150] + PRICES[:50], "id", False),
        ("n", list(range(500, 500 + ROWS)), "row number", True),
        ("n", SHUFFLED, "row number", True),
        ("n", list(range(0, 2 * ROWS, 2)), "row number", True),
        ("note", [f"call {price} back" for price in PRICES], "codes or addresses", False),
        ("mail", [f"ann{price}@example.org" for price in PRICES], "id", True),
        ("phone", [f"+44 20 {price} x" for price in PRICES], "codes or addresses", False),
        ("same", [5] * ROWS, "constant", False),
        ("same", ["a"] * ROWS, "constant", False),
        ("gap", [None] * ROWS, "empty", False),
        ("price", PRICES, None, False),
        ("price", sorted(PRICES), None, False),
        ("amount_paid", PRICES, None, False),
        ("id", NOISE, None, False),
        ("store_id", [price % 20 for price in PRICES], None, False),
        ("flag", [1, None] * (ROWS // 2), None, False),
        ("flag", ["x", None] * (ROWS // 2), None, False),
    ],
    ids=lambda value: repr(value)[:16],
)
def test_which_columns_are_left_out(name, cells, reason, names_rows):
    training = with_column(name, cells)
    assert [(column.name, column.reason) for column in training.ignored] == (
        [(name, reason)] if reason else []
    )
    assert training.encoder.names == (["noise"] if reason else [name, "noise"])
    assert training.id_column == (name if names_rows else None)


def test_a_table_sorted_by_class_does_not_leak_through_its_row_number():
    rows = "".join(f"{row},{NOISE[row]},{label}\n" for row, label in enumerate(sorted(LABELS)))
    assert prepared(",x,y\n" + rows).encoder.names == ["x"]
    assert prepared(rows, target="column_3").encoder.names == ["column_2"]


def test_a_counter_is_used_if_it_is_asked_for_or_all_there_is():
    assert "`keep`" in with_column("n", SHUFFLED).warnings[0]
    assert with_column("n", SHUFFLED, keep=["n"]).encoder.names == ["n", "noise"]
    assert prepared(table_of(n=SHUFFLED, y=LABELS)).encoder.names == ["n"]


def test_roles_are_matched_loosely_and_reported_as_the_table_spells_them():
    table = table_of(Ref=NOISE, Zip=[price % 5 for price in PRICES], Old=NOISE, W=[1] * ROWS, Y=LABELS)
    training = prepared(table, id_column="ref", categorical=["zip"], ignore=["old"], weight="w")
    assert (training.target, training.id_column, list(training.encoder.levels)) == ("Y", "Ref", [5])
    assert [column.name for column in training.ignored] == ["Ref", "Old", "W"]


def test_thousands_of_categories_take_one_column_with_the_most_frequent_first():
    shops = [f"shop{row % 3000}" for row in range(9000)] + ["shop77"]
    training = prepared(table_of(shop=shops, y=[row % 7 == 0 for row in range(9001)]))
    assert list(training.encoder.levels) == [3000]
    assert training.encoded.dense[-1, 0] == 0


@pytest.mark.parametrize(
    ("cells", "leaks"),
    [
        ([noise + 100 * label for noise, label in zip(NOISE, LABELS, strict=True)], True),
        ([f"{label}-{row % 3}x" for row, label in enumerate(LABELS)], True),
        ([noise if label else None for noise, label in zip(NOISE, LABELS, strict=True)], True),
        ([1 - LABELS[0], *LABELS[1:]], True),
        (PRICES, False),
    ],
    ids=["threshold", "categories", "gaps", "all but one", "distinct"],
)
def test_a_column_that_alone_predicts_the_target(cells, leaks):
    warnings = with_column("x", cells).warnings
    assert ["'x' alone predicts" in warning for warning in warnings] == [True] * leaks


@pytest.mark.parametrize(
    ("roles", "rows", "weights"),
    [
        ({}, [0, 1, 2, 3], [1, 1, 1, 1]),
        ({"weight": "w"}, [0, 2, 3], [2, 1, 3]),
        ({"class_weight": "balanced"}, [0, 1, 2, 3], [2 / 3, 2 / 3, 2 / 3, 2]),
        ({"weight": "w", "class_weight": "balanced"}, [0, 2, 3], [2, 1, 3]),
        ({"weight": "w", "class_weight": {"1": 5}}, [0, 2, 3], [2, 1, 15]),
    ],
)
def test_weights(roles, rows, weights):
    training = prepared("x,w,y\n5,2,0\n6,0,0\n7,1,0\n8,3,1\n9,,\n", **roles)
    assert list(training.rows) == rows
    assert_array_equal(training.encoded.dense[:, 0], np.add(rows, 5))
    assert_allclose(training.row_weights * training.class_weights[training.labels], weights)


@pytest.mark.parametrize(
    ("weights", "roles", "words"),
    [
        ([1, -1], {"weight": "w"}, "'w' holds '-1' in row 1"),
        ([1, float("nan")], {"weight": "w"}, "'w' holds 'nan' in row 1"),
        ([1, float("inf")], {"weight": "w"}, "'w' holds 'inf' in row 1"),
        ([None, 1], {"weight": "w"}, "'w' holds nothing in row 0"),
        ([1, "heavy"], {"weight": "w"}, "'w' holds 'heavy' in row 1"),
        ([1, 0], {"weight": "w"}, "Every row of class 'b' has weight zero"),
        ([1, 1], {"class_weight": {"c": 2}}, "names 'c', but the classes are 'a', 'b'"),
        ([1, 1], {"target": "churn"}, "no column 'churn' for `target`. Did you mean 'churned'"),
        ([1, 1], {"ignore": ["zzz"]}, "no column 'zzz' for `ignore`. The columns are 'x', 'w', 'churned'"),
        ([1, 1], {"ignore": ["churned"]}, "both `target` and `ignore`"),
        (
            [1, 1],
            {"ignore": ["x"]},
            r"No column is left to learn from: 'x' \(listed in `ignore`\), 'w' \(constant",
        ),
    ],
)
def test_check_refuses_what_prepare_refuses(weights, roles, words):
    table, roles = table_of(x=[1, 2], w=weights, churned=["a", "b"]), {"target": "churned"} | roles
    with pytest.raises(InvalidInputError, match=words):
        prepared(table, **roles)
    with pytest.raises(InvalidInputError, match=words):
        check(table, Roles(**roles), Limits())


def test_a_named_target_in_a_table_without_a_header():
    with pytest.raises(InvalidInputError, match=r"column_1 to column_2.*`header`"):
        prepared("1,2\n3,4\n")


def test_infinities_are_missing_and_reported_by_check_too():
    table = read("x,y\n1,a\ninf,b\n-1e200,a\n2,b\n")
    training = prepared(table)
    assert_array_equal(training.encoded.dense[:, 0], [1, np.nan, np.nan, 2])
    assert "in 2 rows" in training.warnings[-1]
    assert check(table, Roles(target="y"), Limits()) == training.warnings


def test_the_example_is_what_its_generator_makes_and_encodes_as_it_trains():
    content = (Path(__file__).parents[3] / "examples" / "churn.csv").read_text()
    training = prepared(content, target="churned")
    assert content == make_table().write_csv()
    assert (training.id_column, training.classes, training.warnings) == ("customer_id", ["no", "yes"], [])
    assert_array_equal(encode_file(training.encoder, content)[0].dense, training.encoded.dense)
