"""Which features the vote depends on: the mean squared change when one feature's values are shuffled.

It needs no labels, so wrong ones do not move it, and it means the same for every learner and blend.
"""

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.encoded import Encoded
from softmargin.model.scorer import Scorer

_MICROSECONDS = 40_000  # to spend, going by the scorer's cost
_FEWEST_ROWS, _MOST_ROWS = 128, 1000


def feature_importance(
    scorer: Scorer, encoded: Encoded, sources: Ints, random: np.random.Generator
) -> Floats:
    """A share for each feature. `sources` names the feature of each column."""
    features = int(sources.max()) + 1
    count = int(np.clip(_MICROSECONDS / (features * scorer.cost()), _FEWEST_ROWS, _MOST_ROWS))
    rows, donors = (encoded[drawn] for drawn in random.integers(len(encoded), size=(2, count)))
    votes = scorer.votes(rows)
    changes = np.empty(features)
    for feature in range(features):
        shuffled = Encoded(np.where(sources == feature, donors.dense, rows.dense), rows.sparse)
        changes[feature] = ((scorer.votes(shuffled) - votes) ** 2).sum()
    return changes / (changes.sum() or 1.0)
