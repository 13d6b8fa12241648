"""The reviews that are a random sample of the table, whichever rows people chose to answer.

The rows have one fixed random order, and the queue offers the first that have no review. A start of that
order which has been reviewed is a random sample. So nothing need be stored of what was offered, and reviews
of rows that someone picked can never pass for a sample.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from softmargin.arrays import Floats, Ints
from softmargin.reviews.record import FirstPass, Review

_SEED = 0x5907  # a new one would orphan the spot checks that users have done
_ANSWERS_FOR_A_SKIP = 9  # the sample goes on past a skipped row if more than this many after it are answered


class SpotChecks(NamedTuple):
    order: Ints  # the positions of the training rows that are not dropped
    weights: Floats  # for each training row: 1 in the sample, 0 outside, and between if from an older table
    skipped: float  # the share of the sample that has no review


def find_spot_checks(first_pass: FirstPass, reviews: Sequence[Review]) -> SpotChecks:
    rows = first_pass.report.rows
    is_reviewed, is_dropped = np.zeros((2, len(rows)), bool)
    weights = np.zeros(len(rows))
    for review, at in zip(reviews, first_pass.positions(reviews), strict=True):
        if at >= 0 and review.label is None:
            is_dropped[at] = True
        elif at >= 0:
            is_reviewed[at], weights[at] = True, review.spot_check_weight

    # A row's rank among the others follows from its number in the table alone, whatever the version.
    order = np.argsort(np.random.PCG64(_SEED).random_raw(int(rows[-1]) + 1)[rows])
    order = order[~is_dropped[order]]
    gains = np.cumsum(np.where(is_reviewed[order], 1, -_ANSWERS_FOR_A_SKIP))
    if gains.max(initial=0) == 0:
        return SpotChecks(order, weights, 0.0)
    sample = order[: gains.argmax() + 1]
    weights[sample] = is_reviewed[sample]
    return SpotChecks(order, weights, float(1 - is_reviewed[sample].mean()))
