import numpy as np
import pytest

from tests.support.fitting import train

TREES = {"algorithm": "adaboost_reg", "params": {"c": 0.1, "rounds": 20, "depth": 3}, "folds": 2}


@pytest.mark.parametrize(
    ("disagreement", "words"), [(0.03, "almost perfectly"), (0.15, "leans on"), (0.5, None)]
)
def test_a_column_that_nearly_gives_the_label_away_is_named_once(disagreement, words):
    random = np.random.default_rng(0)
    columns = dict(zip("abcd", random.normal(size=(4, 800)), strict=True))
    y = sum(columns.values()) + random.normal(0, 4, 800) > 0
    columns["refund"] = (y ^ (random.random(800) < disagreement)) * random.gamma(2, 20, 800)
    leaks = [warning for warning in train(columns | {"y": y}, **TREES).warnings if "leak" in warning]
    assert [words in leak and "'refund'" in leak for leak in leaks] == [True] * bool(words)
