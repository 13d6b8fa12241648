import re
from collections import Counter

import numpy as np
import pytest

from softmargin.features import vocabulary
from softmargin.features.vocabulary import Vocabulary
from tests.support.texts import topic_texts


def dense(known, texts):
    return known.encode(texts).to_scipy(len(known)).toarray()


def plain_ngrams(text):
    words = re.findall(r"[a-z0-9é]+|\S", text)
    padded = [f" {part} " for part in text.split()]
    runs = {part[at : at + n] for part in padded for n in (2, 3, 4) for at in range(len(part) - n + 1)}
    return {*((word,) for word in words), *zip(["", *words], words, strict=False), *runs}


def test_rows_match_a_plain_implementation_of_tf_idf():
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abé7 \n,猫😀"), random.integers(20))) for _ in range(60)]
    found = list(map(plain_ngrams, texts))
    counts = {ngram: count for ngram, count in Counter(n for row in found for n in row).items() if count >= 3}
    rows = np.array([[(n in row) * (1 + np.log(61 / (1 + c))) for n, c in counts.items()] for row in found])
    is_run = np.array([isinstance(ngram, str) for ngram in counts])
    for family in (is_run, ~is_run):
        rows[:, family] /= np.sqrt(2) * np.linalg.norm(rows[:, family], axis=1, keepdims=True) + 1e-12

    known = Vocabulary.fit(texts)
    ours = dense(known, texts)
    assert len(known) == len(counts)
    np.testing.assert_allclose(ours @ ours.T, rows @ rows.T, atol=0.01)


def test_a_text_is_encoded_alike_alone_and_in_batches_of_any_size(monkeypatch):
    texts = [*topic_texts(50, 2)[0], "", "\ud800 \0"]
    known = Vocabulary.fit(texts)
    alone = np.vstack([dense(known, [text]) for text in texts])
    np.testing.assert_array_equal(dense(known, texts), alone)
    monkeypatch.setattr(vocabulary, "_CHARACTERS_AT_ONCE", 300)
    assert Vocabulary.fit(texts) == known
    np.testing.assert_array_equal(dense(known, texts), alone)


@pytest.mark.parametrize(("copies", "is_kept"), [(2, False), (3, True)])
def test_an_ngram_of_under_three_rows_is_not_kept(copies, is_kept):
    known = Vocabulary.fit(topic_texts(50, 2)[0] + ["жёлудь жёлудь жёлудь"] * copies)
    assert dense(known, ["жёлудь"]).any() == is_kept
