"""The reviews that are a random sample of the table, whichever rows people chose to answer.

The rows have one fixed random order, and the queue offers the first that have no review. A start of that
order which has been reviewed is a random sample. So nothing need be stored of what was offered, and reviews
of rows that someone picked can never pass for a sample.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from softmargin.arrays import Floats, Ints, Mask
from softmargin.reviews.record import FirstPass, Review

_SEED = 0x5907  # a new one would orphan the spot checks that users have done
_MOST_SKIPPED = 0.2


class SpotChecks(NamedTuple):
    order: Ints  # the positions of the training rows that are not dropped
    weights: Floats  # for each training row: 0 outside the sample, and less than 1 if that is old or has gaps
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
    sample = _offered(order[weights[order] == 0], is_reviewed)
    skipped = float(np.mean(~is_reviewed[sample])) if len(sample) else 0.0
    # People may skip just the wrong labels, most of all if they have corrected none.
    most = _MOST_SKIPPED if any(review.label != review.was for review in reviews) else _MOST_SKIPPED / 4
    if skipped >= most:
        return SpotChecks(order, weights, 0.0)
    weights[sample] = is_reviewed[sample] * (1 - skipped / most)
    return SpotChecks(order, weights, skipped)


def _offered(order: Ints, is_reviewed: Mask) -> Ints:
    """The start of the order that has far more reviews than the table at large."""
    answered = is_reviewed[order]
    if answered.all():
        return order
    gains = np.cumsum(answered - (1 + answered.mean()) / 2)
    return order[: gains.argmax() + 1 if gains.max() > 0 else 0]
