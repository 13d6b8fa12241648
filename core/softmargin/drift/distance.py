"""Whether two sets of counts differ by an amount that matters, and by more than chance."""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc, chdtrc, xlogy

from softmargin.arrays import Floats, Ints, Mask

LEAST_DISTANCE = 0.1  # as when a mean moves by 0.3 deviations, or 2% of rows go where none were
FALSE_ALARMS = 0.005  # the chance that any signal of unchanged rows is significant


class Comparison(NamedTuple):
    distances: Floats
    drifted: Mask


def compare(training: Ints, seen: Ints) -> Comparison:
    """Both are (signals, bins). A signal with no rows on either side has not moved."""
    distances, chances = np.zeros(len(seen)), np.ones(len(seen))
    judged = training.any(axis=1) & seen.any(axis=1)
    both = np.array([training[judged], seen[judged]], np.float64)
    distances[judged] = _distances(both)
    chances[judged] = 2 * np.minimum(_chance_of_all_bins(both), _chance_of_one_bin(both))
    return Comparison(distances, (distances >= LEAST_DISTANCE) & (chances * len(seen) < FALSE_ALARMS))


def _freedom(both: Floats) -> Floats:
    return both.any(axis=0).sum(axis=1) - 1


def _distances(both: Floats) -> Floats:
    """Hellinger's, from 0 to 1, less what samples of these sizes show by chance."""
    sizes = both.sum(axis=2)
    overlap = np.sqrt(both.prod(axis=0) / sizes.prod(axis=0)[:, None]).sum(axis=1)
    by_chance = _freedom(both) / 8 * (1 / sizes).sum(axis=0)
    return np.sqrt((1 - overlap - by_chance).clip(0))


def _chance_of_all_bins(both: Floats) -> Floats:
    """The G-test of homogeneity, with Williams's correction for small counts."""
    sizes, bins = both.sum(axis=2), both.sum(axis=0)
    total, freedom = sizes.sum(axis=0), _freedom(both).clip(1)
    expected = sizes[:, :, None] * bins.clip(1) / total[:, None]
    statistic = 2 * xlogy(both, both / expected).sum(axis=(0, 2))
    spread = (total * (1 / sizes).sum(axis=0) - 1) * (total * ((bins > 0) / bins.clip(1)).sum(axis=1) - 1)
    return chdtrc(freedom, statistic.clip(0) / (1 + spread / (6 * total * freedom)))


def _chance_of_one_bin(both: Floats) -> Floats:
    """The binomial test of the most overfull bin. It finds a few rows where training had next to none."""
    training, seen = both
    share = seen.sum(axis=1, keepdims=True) / both.sum(axis=(0, 2))[:, None]
    tails = np.where(seen > 0, betainc(seen.clip(1), training + 1, share), 1)
    return tails.min(axis=1) * (_freedom(both) + 1)
