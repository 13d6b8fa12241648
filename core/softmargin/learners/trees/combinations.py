"""Chooses the columns, and the combinations of columns, that get target statistics.

It grows an additive model of the log-odds. A combination joins if a row's residual can be told from the
residuals of the other rows that share its values, and those that joined are then tried with one more column.
"""

from collections.abc import Callable, Iterable
from itertools import combinations

import numpy as np
from scipy.special import entr, expit, logit

from softmargin.arrays import Floats32, Ints
from softmargin.compiled import kernel
from softmargin.learners.sample import Sample
from softmargin.learners.trees.statistics import MOST_COLUMNS, Combination, hash_rows, padded

MANY_CATEGORIES = 16  # with fewer, a tree's own splits do as well
_MOST_ROWS = 60_000
_MOST_PARTS = 14  # columns that combinations are made from
_FEW_VALUES = 64  # a number with no more, such as a month, can be a part
_LEAST_GAIN = 6.0  # in nats; chance gives that to one combination in two thousand
_GAIN_FOR_ANOTHER = 0.002  # as a share of the loss of guessing
_JOINING_AT_ONCE, _CARRIED_OVER = 10, 24
_PRIOR_ROWS, _SHRINKAGE = 8.0, 0.25


def choose_combinations(sample: Sample, most: int, tick: Callable[[], None]) -> list[Combination]:
    if not most:
        return []
    residuals = _Residuals(sample)
    distinct = residuals.count_values()
    is_category = sample.levels > 0
    repeating = [at for at in np.argsort(-distinct, kind="stable").tolist() if distinct[at] > 1]
    many = [at for at in repeating if is_category[at] and distinct[at] >= MANY_CATEGORIES][:most]
    for at in many:
        residuals.join((at,))
    # A whole number that repeats may be an id. It is one if its values say more than their order does.
    for at in [at for at in repeating if not is_category[at] and distinct[at] > _FEW_VALUES][:most]:
        residuals.follow_order(at)
        if len(many) < most and residuals.gain((at,)) > 3 * _LEAST_GAIN:
            many.append(at)
            residuals.join((at,))
        tick()
    if not many:
        return []

    parts = [at for at in repeating if at in many or is_category[at] or distinct[at] <= _FEW_VALUES]
    parts = sorted(parts[:_MOST_PARTS])
    for at in sorted(set(parts) - set(many)):
        residuals.join((at,))
    return [(at,) for at in many] + _combine(residuals, parts, most - len(many), len(sample.levels), tick)


def _combine(
    residuals: "_Residuals", parts: list[int], most: int, width: int, tick: Callable[[], None]
) -> list[Combination]:
    longest = min(MOST_COLUMNS, width - 1)  # all the columns together would be the row itself
    offered: Iterable[Combination] = combinations(parts, 2) if longest > 1 else []
    chosen: list[Combination] = []
    evidence = 0.0
    while len(chosen) < most:
        gains = {columns: residuals.gain(columns) for columns in offered}
        ranked = sorted(gains, key=lambda columns: -gains[columns])[:_CARRIED_OVER]
        best = ranked[: min(_JOINING_AT_ONCE, most - len(chosen))]
        # Where combinations have proved their worth, weaker ones still help: trees use them together.
        joined = [columns for columns in best if gains[columns] > _LEAST_GAIN or len(chosen) < evidence]
        if not joined:
            break
        evidence += sum(map(residuals.join, joined)) / _GAIN_FOR_ANOTHER
        chosen += joined
        longer = {tuple(sorted({*short, at})) for short in joined if len(short) < longest for at in parts}
        offered = sorted({*ranked, *longer} - set(chosen))
        tick()
    return chosen


class _Residuals:
    """The additive model so far, on some of the rows, for up to three ways of halving the classes."""

    def __init__(self, sample: Sample) -> None:
        random = np.random.default_rng(0)
        rows = np.sort(random.permutation(len(sample))[:_MOST_ROWS])
        units = rows if sample.groups is None else sample.groups[rows]
        order = np.argsort(units, kind="stable")
        self._ends = np.append(np.flatnonzero(np.diff(units[order])) + 1, len(rows))
        self._matrix, self._is_category = sample.matrix[rows[order]], sample.levels > 0
        classes = sample.classes
        halves = [random.permutation(classes) < classes // 2 for _ in range(3)]
        sides = np.array(halves) if classes > 3 else np.eye(classes, dtype=bool)[classes == 2 :]
        self._targets = np.ascontiguousarray(sides[:, sample.labels[rows[order]]], np.float32)
        shares = (self._targets.sum(axis=1, keepdims=True) + 1) / (len(rows) + 2)
        self._log_odds = np.zeros_like(self._targets)
        self._sums = np.zeros((1 << (4 * len(rows)).bit_length(), 2), np.float32)
        self._move(logit(shares))
        self._loss_of_guessing = float(
            len(rows) * (entr(shares) + entr(1 - shares)).sum() / np.sqrt(len(shares))
        )

    def count_values(self) -> Ints:
        """For each column; or 0 if it is a number whose values have fractions, or seldom repeat."""
        counts = np.zeros(len(self._is_category), np.int64)
        is_whole = ~(self._matrix[:200] % 1 > 0).any(axis=0)
        for at in np.flatnonzero(is_whole):
            count = len(np.unique(self._matrix[:, at]))
            counts[at] = count if self._is_category[at] or count <= len(self._matrix) / 3 else 0
        return counts

    def follow_order(self, column: int) -> None:
        """Takes in what a tree could learn from a number's order, in 32 steps."""
        values = self._matrix[:, column]
        edges = np.sort(values)[:: max(1, len(values) // 32)]
        self._move(self._fit(np.searchsorted(edges, values).astype(np.int32))[0])

    def gain(self, columns: Combination) -> float:
        return self._fit(hash_rows(self._matrix, padded(columns)))[1]

    def join(self, columns: Combination) -> float:
        """Its gain beyond chance, as a share of the loss of guessing."""
        steps, gain = self._fit(hash_rows(self._matrix, padded(columns)))
        self._move(_SHRINKAGE * steps)
        return max(gain - _LEAST_GAIN / 2, 0) / self._loss_of_guessing

    def _move(self, steps: Floats32) -> None:
        self._log_odds += steps
        chances = expit(self._log_odds.clip(-15, 15))
        self._slopes, self._curvatures = self._targets - chances, chances * (1 - chances)
        self._priors = _PRIOR_ROWS * self._curvatures.mean(axis=1)

    def _fit(self, hashes: Ints) -> tuple[Floats32, float]:
        """Each row's step, and what they gain in all. A step may oppose its neighbours' residuals, as in a
        table from which repeated rows were removed."""
        steps, gain = np.empty_like(self._slopes), 0.0
        for step, slopes, curvatures, prior in zip(
            steps, self._slopes, self._curvatures, self._priors, strict=True
        ):
            _steps_from_others(hashes, self._ends, slopes, curvatures, prior, self._sums, step)
            pull, stiffness = float(slopes @ step), float((curvatures * step) @ step) + 1e-9
            step *= pull / stiffness
            gain += pull * pull / stiffness / 2
        return steps, gain / np.sqrt(len(steps))


@kernel
def _steps_from_others(
    hashes: Ints,
    ends: Ints,
    slopes: Floats32,
    curvatures: Floats32,
    prior: float,
    sums: Floats32,
    steps: Floats32,
) -> None:
    """Newton's step for each row's bucket, without the row's own group. `sums` starts and ends as zeros."""
    mask = len(sums) - 1

    def count(first: int, end: int, sign: np.float32) -> None:
        for row in range(first, end):
            bucket = np.uint64(hashes[row] & mask)
            sums[bucket, 0] += sign * slopes[row]
            sums[bucket, 1] += sign * curvatures[row]

    count(0, len(hashes), np.float32(1))
    first = 0
    for end in ends:
        count(first, end, np.float32(-1))
        for row in range(first, end):
            bucket = np.uint64(hashes[row] & mask)
            steps[row] = sums[bucket, 0] / (sums[bucket, 1] + prior)
        count(first, end, np.float32(1))
        first = end
    for row in range(len(hashes)):
        bucket = np.uint64(hashes[row] & mask)
        sums[bucket, 0] = sums[bucket, 1] = 0
