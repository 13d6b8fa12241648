"""Which features the vote depends on: the mean squared change when one feature's values are shuffled.

It needs no labels, so wrong ones do not move it, and it means the same for every learner and blend.

Scoring a row takes time in proportion to the features, so a wide table cannot afford a turn for each. Its
features are shuffled in groups, and the groups that matter most are halved for as long as the turns last.
"""

import heapq
from collections.abc import Callable

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.encoded import Encoded
from softmargin.features.encoder import Encoder
from softmargin.model.scorer import Scorer

_MICROSECONDS = 40_000  # to spend, going by the scorer's cost
_FEWEST_ROWS, _MOST_ROWS = 128, 1000
_FIRST_GROUPS, _MOST_TURNS = 32, 400


def feature_importance(
    scorer: Scorer,
    encoder: Encoder,
    encoded: Encoded,
    random: np.random.Generator,
    has_time: Callable[[], bool],
) -> Floats:
    """A share for each feature. Those that are never told apart share their group's change equally."""
    features = len(encoder.features)
    count = int(np.clip(_MICROSECONDS / (features * scorer.cost()), _FEWEST_ROWS, _MOST_ROWS))
    rows, donors = (encoded[drawn] for drawn in random.integers(len(encoded), size=(2, count)))
    votes, changes = scorer.votes(rows), np.zeros(features)
    largest_first: list[tuple[float, int, int]] = []

    def shuffle(groups: Ints) -> None:
        for first, end in zip(groups[:-1].tolist(), groups[1:].tolist(), strict=True):
            dense = np.where((encoder.sources >= first) & (encoder.sources < end), donors.dense, rows.dense)
            blocks = zip(encoder.sparse_sources, donors.sparse, rows.sparse, strict=True)
            sparse = tuple(donor if first <= source < end else own for source, donor, own in blocks)
            change = float(((scorer.votes(Encoded(dense, sparse)) - votes) ** 2).sum())
            changes[first:end] = change / (end - first)
            if change and end - first > 1:
                heapq.heappush(largest_first, (-change, first, end))
            has_time()

    shuffle(np.linspace(0, features, min(features, _FIRST_GROUPS) + 1).round().astype(np.int64))
    for _ in range(_MOST_TURNS // 2):
        if not largest_first or not has_time():
            break
        _, first, end = heapq.heappop(largest_first)
        shuffle(np.array([first, (first + end) // 2, end]))
    return changes / (changes.sum() or 1.0)
