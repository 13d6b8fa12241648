"""The rows most worth a look now."""

from itertools import cycle
from typing import Literal

import numpy as np

from softmargin.arrays import Floats32, Ints
from softmargin.reviews.similarity import Similarity

Reason = Literal["suspect", "uncertain", "spot_check"]

# Suspects mend the table, uncertain rows teach the most about other rows, and spot checks keep the estimate
# honest. They take turns, so that a sitting that is cut short has its share of each.
_TURNS: tuple[Reason, ...] = (
    *("suspect", "uncertain", "spot_check"),
    *("suspect", "uncertain", "spot_check", "uncertain"),
)
_MOST_COMPARED = 500


def choose_rows(
    posterior: Floats32, labels: Ints, unreviewed: Ints, similarity: Similarity, limit: int
) -> dict[int, Reason]:
    """The positions of up to `limit` rows, and why each is offered. `unreviewed` is in random order."""
    beliefs, limit = posterior[unreviewed], min(limit, len(unreviewed))
    second, first = np.partition(beliefs, -2, axis=1)[:, -2:].T
    wrong = 1 - posterior[unreviewed, labels[unreviewed]]
    lines = {
        "spot_check": iter(unreviewed[:limit].tolist()),
        "suspect": iter(_rank(unreviewed, wrong, labels, similarity, limit).tolist()),
        "uncertain": iter(_rank(unreviewed, 1 - first + second, labels, similarity, limit).tolist()),
    }
    chosen: dict[int, Reason] = {}
    for _, reason in zip(range(limit), cycle(_TURNS)):
        chosen[next(position for position in lines[reason] if position not in chosen)] = reason
    return chosen


def _rank(positions: Ints, worth: Floats32, labels: Ints, similarity: Similarity, limit: int) -> Ints:
    """The worthiest first. A near copy of a worthier row falls back, as that row's review will reach it."""
    count = min(max(limit, _MOST_COMPARED), len(positions))
    best = np.sort(np.argpartition(-worth, count - 1)[:count])
    best = best[np.argsort(-worth[best], kind="stable")]
    positions, worth = positions[best], worth[best]
    places = np.flatnonzero(np.isin(positions, similarity.positions))[:_MOST_COMPARED]
    compared = positions[places]
    alike = np.prod(similarity.between(compared, compared), axis=0) * (
        labels[compared, None] == labels[compared]
    )
    worth[places] *= 1 - np.tril(alike, -1).max(axis=1, initial=0) ** 2
    return positions[np.argsort(-worth, kind="stable")]
