"""95% ranges for an error, and for the difference between two errors on the same rows.

Rows of one group, such as a customer's, tend to be right or wrong together. So the variance comes from the
groups' totals, and with few groups Student's t widens the range.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from softmargin.arrays import Floats, Ints
from softmargin.model.summary import Range, Verdict

Mistakes = NDArray[np.bool_]


class Difference(NamedTuple):
    difference: float
    range: Range
    verdict: Verdict


class _Mean(NamedTuple):
    value: float
    variance: float
    rows: float  # the number of equal rows that would weigh as these do
    groups: float  # likewise
    quantile: float


def error_range(wrong: Mistakes, weights: Floats, groups: Ints | None = None) -> tuple[float, float]:
    """Wilson's interval, for as many independent rows as would give the same variance."""
    error, variance, rows, least, quantile = _mean(wrong.astype(np.float64), weights, groups)
    if least < 1.01:
        return 0.0, 1.0
    # With no mistakes to go by, a whole group may yet be wrong at once.
    count = np.clip(error * (1 - error) / variance, least, rows) if variance else least
    pull = quantile**2 / count
    middle = (error + pull / 2) / (1 + pull)
    half = np.sqrt(pull * (error * (1 - error) + pull / 4)) / (1 + pull)
    return float(np.clip(middle - half, 0, error)), float(np.clip(middle + half, error, 1))


def compare_errors(
    wrong: Mistakes, other_wrong: Mistakes, weights: Floats, groups: Ints | None = None
) -> Difference:
    """The first error less the other. Only the rows on which the two differ tell them apart."""
    mean = _mean(wrong.astype(np.float64) - other_wrong, weights, groups)
    # Half a row more in favour of each keeps a handful of rows from deciding (Agresti and Min, 2005).
    half = mean.quantile * np.sqrt(mean.variance + 1 / mean.rows**2) if mean.groups >= 1.01 else 2
    low, high = max(float(mean.value - half), -1.0), min(float(mean.value + half), 1.0)
    return Difference(mean.value, (low, high), verdict_of(low, high))


def verdict_of(low: float, high: float) -> Verdict:
    """From the range of a difference in error."""
    return "better" if high < 0 else "worse" if low > 0 else "unclear"


def _mean(values: Floats, weights: Floats, groups: Ints | None) -> _Mean:
    shares = weights / weights.sum()
    mean = float(np.clip(shares @ values, values.min(), values.max()))
    totals, sizes = shares * (values - mean), shares
    if groups is not None:
        totals, sizes = np.bincount(groups, totals), np.bincount(groups, shares)
    count = float(1 / (sizes @ sizes))
    freedom = max(count - 1, 1)
    variance = float(totals @ totals) * count / freedom
    return _Mean(mean, variance, float(1 / (shares @ shares)), count, float(stdtrit(freedom, 0.975)))
