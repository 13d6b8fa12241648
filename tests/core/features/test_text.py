import hashlib
import uuid

import numpy as np
import pytest

from softmargin.errors import InvalidInputError, TooLargeError
from softmargin.features.encoder import Encoder
from softmargin.features.preparation import prepare
from softmargin.features.roles import Roles
from softmargin.features.text import MOST_CHARACTERS
from softmargin.limits import Limits
from softmargin.tables.reading import read_rows
from tests.support.texts import CHINESE, THAI, topic_texts

ROWS = 300
SENTENCES = topic_texts(ROWS, 2)[0]
WORDS = [text.split() for text in SENTENCES]
TITLES = [" ".join(WORDS[row % 60][:3]) for row in range(ROWS)]
DIGESTS = [hashlib.sha256(bytes(row)).hexdigest() for row in range(ROWS)]


def prepared(cells, **roles):
    rows = [[cell, row % 7, row % 2] for row, cell in enumerate(cells)]
    return prepare(read_rows(rows, ["column", "x", "y"], Limits()), Roles(target="y", **roles), Limits())


COLUMNS = {
    "sentences": (SENTENCES, "text"),
    "mostly empty": (SENTENCES[:40] + [None] * 260, "text"),
    "sentences with addresses": ([f"{text} to ann@example.org" for text in SENTENCES], "text"),
    "chinese": (topic_texts(ROWS, 2, letters=CHINESE, space="")[0], "text"),
    "thai": (topic_texts(ROWS, 2, letters=THAI, space="")[0], "text"),
    "links": (["https://example.org/" + "-".join(words[:3]) for words in WORDS], "text"),
    "single words": (["".join(words)[: 7 + row % 6] for row, words in enumerate(WORDS)], "text"),
    "job titles": (TITLES, "text and category"),
    "stock answers": (SENTENCES[:10] * 30, "text and category"),
    "few phrases": (TITLES[:20] * 15, "category"),
    "many codes": ([f"AB-{row % 90}" for row in range(ROWS)], "category"),
    "many names": ([WORDS[row % 90][0] for row in range(ROWS)], "category"),
    "numbered": ([f"Invoice {row}" for row in range(ROWS)], "codes or addresses"),
    "links to ids": ([f"https://example.org/users/{row}" for row in range(ROWS)], "id"),
    "hashes": (DIGESTS, "id"),
    "uuids": ([str(uuid.UUID(digest[:32])) for digest in DIGESTS], "id"),
    "letter codes": (["".join(words[:3]).upper() for words in WORDS], "id"),
    "e-mail": ([f"{'.'.join(words[:3])}@example.org" for words in WORDS], "id"),
    "named e-mail": ([f"{a} {b} <{c}@example.org>" for a, b, c, *_ in WORDS], "codes or addresses"),
    "repeated hashes": (DIGESTS[:280] + DIGESTS[:20], "codes or addresses"),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_what_a_column_of_strings_becomes(kind):
    cells, expected = COLUMNS[kind]
    training = prepared(cells)
    feature = training.encoder.features[0]
    both = " and category" if feature.type == "text" and feature.levels else ""
    assert (training.ignored[0].reason if training.ignored else feature.type + both) == expected


@pytest.mark.parametrize(("words", "is_feature"), [(2, False), (9, True)])
def test_an_unnamed_first_column_is_an_index_unless_it_holds_sentences(words, is_feature):
    rows = [[f"{' '.join(cell[:words])} {row}", row % 7, row % 2] for row, cell in enumerate(WORDS)]
    training = prepare(read_rows(rows, ["column_1", "x", "y"], Limits()), Roles(target="y"), Limits())
    assert ("column_1" in training.encoder.names) == is_feature


def test_a_request_can_make_categories_of_text_or_leave_it_out():
    assert prepared(TITLES, categorical=["column"]).encoder.features[0].type == "category"
    assert prepared(SENTENCES, ignore=["column"]).encoder.names == ["x"]


@pytest.mark.parametrize("cells", [SENTENCES, TITLES], ids=["text", "with a category"])
def test_every_road_encodes_alike_and_none_warns_of_new_or_missing_text(cells):
    encoder = Encoder.from_json(prepared(cells).encoder.to_json())
    rows = [[cell, 3] for cell in (cells[0], f" {cells[0].upper()}\n", "ещё", "", None, "N/A", 7, True)]
    as_table = read_rows(
        [[None if cell is None else str(cell), x] for cell, x in rows], encoder.names, Limits()
    )
    results = [encoder.encode_rows(rows), encoder.encode_rows(rows, decimal="."), encoder.encode(as_table)]
    first = results[0][0].sparse[0].to_scipy(2**17).toarray()
    for encoded, warnings in results:
        assert warnings == []
        np.testing.assert_array_equal(encoded.dense, results[0][0].dense)
        np.testing.assert_array_equal(encoded.sparse[0].to_scipy(2**17).toarray(), first)
    np.testing.assert_array_equal(first[0], first[1])
    assert first[0].any()
    assert not first[2:6].any()


def test_a_text_past_the_limit_is_refused_with_its_place():
    encoder, long = prepared(SENTENCES).encoder, "ab " * (MOST_CHARACTERS // 3) + "a"
    assert len(encoder.encode_rows([[long, 0]])[0]) == 1
    with pytest.raises(TooLargeError, match="'column' has 1,000,001 characters in row 1"):
        encoder.encode_rows([["short", 0], [long + "b", 0]])
    with pytest.raises(TooLargeError, match="limit for a text is 1,000,000"):
        prepared([*SENTENCES, long + "b"])


@pytest.mark.parametrize("damage", [{"weights": "AQ=="}, {"shortest_run": 0}, {"hashes": "", "weights": ""}])
def test_a_damaged_vocabulary_is_refused(damage):
    stored = prepared(SENTENCES).encoder.to_json()
    stored["features"][0]["vocabulary"] |= damage
    with pytest.raises(InvalidInputError, match="damaged"):
        Encoder.from_json(stored)
