import pytest

from softmargin.errors import InvalidInputError
from softmargin.features.labels import encode_labels
from tests.support.tables import as_csv, as_xlsx, prepared, read, table_of


def from_csv(labels):
    return read(as_csv([["x", "y"], *([row % 3, label] for row, label in enumerate(labels))]))


def from_json(labels):
    return table_of(x=[row % 3 for row in range(len(labels))], y=labels)


def from_xlsx(labels):
    return read(as_xlsx(data=[["x", "y"], *enumerate(labels)]))


@pytest.mark.parametrize(
    ("make", "labels", "classes"),
    [
        (from_json, [True, False], [False, True]),
        (from_json, [10, 7], [7, 10]),
        (from_json, ["7", "10"], ["10", "7"]),
        (from_json, [0.5, 1.5], [0.5, 1.5]),
        (from_json, ["NA", "EU", None], ["EU", "NA"]),
        (from_csv, ["10", "7", "NA"], [7, 10]),
        (from_csv, ["1.0", "0.0", "1", ""], [0, 1]),
        (from_csv, ["+1", "-1"], [-1, 1]),
        (from_csv, ["True", "False"], ["False", "True"]),
        (from_csv, ["1.50", "2"], ["1.50", "2"]),
        (from_csv, ["007", "7"], ["007", "7"]),
        (from_csv, ["+", "-", "None"], ["+", "-", "None"]),
        (from_csv, ["é ", "e\u0301", "a"], ["a", "é"]),
        (from_csv, ["NA", "EU", ""], ["EU", "NA"]),
        (from_csv, ["YES", "NO", "NA"], ["NO", "YES"]),
        (from_csv, ["[0, 5]", "[5, 9]"], ["[0, 5]", "[5, 9]"]),
        (from_csv, ["Yes, fully", "Yes", "No"], ["No", "Yes", "Yes, fully"]),
        (from_csv, [7 * (row % 30) for row in range(600)], list(range(0, 210, 7))),
        (from_xlsx, [2, 1], [1, 2]),
        (from_xlsx, [True, False], [False, True]),
    ],
)
def test_labels_keep_their_type_and_classes_are_sorted(make, labels, classes):
    table = make(labels)
    training = prepared(table)
    assert repr(training.classes) == repr(classes)
    rows, indices, _ = encode_labels(table, "Y", training.classes)
    assert (list(rows), list(indices)) == (list(training.rows), list(training.labels))


@pytest.mark.parametrize(
    ("make", "labels", "words"),
    [
        (from_json, [1, 1, "1"], r"a number in row 0 \('1'\) and text in row 2"),
        (from_json, [True, 0], "a boolean in row 0"),
        (from_json, [["a"], ["b"]], "a list in row 0"),
        (from_json, ["a", "a", None], "only one class, 'a'"),
        (from_csv, ["", "NA"], "No row has a label"),
        (from_csv, [row / 7 for row in range(8)], "looks continuous"),
        (from_csv, [row % 30 / 4 for row in range(300)], "30 distinct values.*looks continuous"),
        (from_json, list(range(5000)), "looks continuous. The limit is 200 classes"),
        (from_csv, [f"c{row % 201}" for row in range(1000)], "The limit is 200 classes"),
        (from_csv, [f"c{row}" for row in range(50)], r"'c0' in row 0 \(line 2\), which is too many"),
        (from_csv, [3000 + 25 * (row * row % 173) for row in range(300)], "looks continuous.*`categorical`"),
        (from_json, [100 * row for row in range(15)], "looks continuous"),
        (from_csv, ["['a']", "['a', 'b']", "['b']"] * 10, "lists of labels"),
        (from_csv, ["[1]", "[1, 2]"] * 10, "lists of labels"),
        (from_csv, ["cat", "dog", "cat; dog"] * 10, "lists of labels, such as 'cat; dog'"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_target_that_cannot_be_learned(make, labels, words):
    with pytest.raises(InvalidInputError, match=words):
        prepared(make(labels))


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (
            ["a", "b"] * 20 + ["", "NA"],
            "Left out 2 rows with no label in 'y', beginning with row 40 (line 42). 'NA'",
        ),
        (["Yes", "yes", "no", "no"] * 10, "'Yes', 'yes' differ only in letter case"),
        (["a", "b"] * 20 + ["c"], "Very rare classes: 'c', the rarest with 1 row"),
    ],
    ids=["unlabelled", "case", "rare"],
)
def test_warnings(labels, words):
    assert [words in warning for warning in prepared(from_csv(labels)).warnings] == [True]


@pytest.mark.parametrize(
    ("table", "classes"),
    [
        (from_csv(["TRUE", "false"]), [False, True]),
        (from_json([True, False]), ["False", "True"]),
        (from_json([1.0, 0.0]), [0, 1]),
        (from_json([7, 10]), ["10", "7"]),
    ],
)
def test_posted_labels_match_a_model_trained_from_another_format(table, classes):
    assert list(encode_labels(table, "y", classes)[1]) == [1, 0]


def test_a_posted_label_that_the_model_lacks():
    with pytest.raises(InvalidInputError, match=r"'c' in row 1 .*, which is none of the model's classes"):
        encode_labels(from_csv(["a", "c"]), "y", ["a", "b"])


def test_numbers_that_look_like_amounts_are_classes_if_the_request_says_so():
    table = from_csv([25 * (row % 40) for row in range(120)])
    assert len(prepared(table, categorical=["y"]).classes) == 40
