"""Finds a column that tells the time of each row, where later rows are harder to predict than random ones."""

import re
from dataclasses import dataclass

import numpy as np

from softmargin.arrays import Floats, Ints, Matrix
from softmargin.tables.names import name_words
from softmargin.validation.folds import forward_folds, grouped_folds
from softmargin.validation.probe import FOLDS, Gap, Probe

_TIME_WORD = re.compile(r"^(t|ts|step|tick|day|week|month|year|period)$|\b(date|time ?stamp|epoch)\b|^time$")
# Such a date is mostly a fact about the row, which new rows may have from any year.
_FACT_WORD = re.compile(r"\b(birth|born|dob|hire|join|since|sign ?up|enrol|regist|built|found|release|expir)")
_FEWEST_TIMES = 8
_FEWEST_UNNAMED_TIMES = 50
_STRETCHES = 50
_MOST_ROWS = 6000
_LEAST_GAP = 0.015


@dataclass(frozen=True)
class TimeColumn:
    name: str
    rows: Ints  # that the probe is to use
    times: Floats  # of those rows
    promise: tuple[bool, bool, float]  # the table's own order first, then dates, then the latest

    def gap(self, points: Matrix, labels: Ints) -> Gap | None:
        probe = Probe.of(points[self.rows], labels[self.rows])
        folds = forward_folds(self.times, FOLDS, earliest=0.5)[:-1]
        later = probe.margins(folds)
        random = probe.margins(grouped_folds(np.arange(len(self.rows)), probe.labels, FOLDS, seed=0))
        rows = np.concatenate([fold.held_out for fold in folds])
        gap = probe.gap(random, later, _LEAST_GAP, rows)
        # One step in the labels, as at a date of birth, spoils one fold and says nothing about new rows.
        more_wrong = (later <= 0).astype(int) - (random <= 0)
        usual = np.median([more_wrong[fold.held_out].mean() for fold in folds])
        return gap if gap and usual > gap.size / 4 else None


def as_time(name: str, times: Floats, is_date: bool, rows: Ints, labels: Ints) -> TimeColumn | None:
    """The column, if it is worth a probe. `times` are its values on the sample's `rows`."""
    if not np.isfinite(times).mean() > 0.95:
        return None
    rows, times = rows[np.isfinite(times)], times[np.isfinite(times)]
    steps = np.diff(times)
    is_sorted = bool(min(np.mean(steps < 0), np.mean(steps > 0)) < 0.01)
    if not is_sorted and _FACT_WORD.search(name_words(name)):
        return None
    values, sizes = np.unique(times, return_counts=True)
    # Small numbers in no order go round, as the days of a month do.
    is_named = _TIME_WORD.search(name_words(name)) and (is_sorted or values[-1] > 60)
    is_time = is_date or is_named or _counts_time(values, sizes, is_sorted)
    if not is_time or len(values) < _FEWEST_TIMES or sizes.max() > len(times) / 4:
        return None
    order = np.argsort(times, kind="stable")
    if _is_by_class(labels[rows[order]]):
        return None
    # A sample from the latest rows: one from all would thin out the neighbours that random folds lean on.
    latest = order[-3 * _MOST_ROWS :]
    chosen = np.sort(np.random.default_rng(0).permutation(latest)[:_MOST_ROWS])
    if len(np.unique(times[chosen])) < 2:
        return None
    return TimeColumn(name, rows[chosen], times[chosen], (is_sorted, is_date, float(times.mean())))


def _counts_time(values: Floats, sizes: Ints, is_sorted: bool) -> bool:
    """Time passes evenly, unlike a measurement. It also orders the table, counts up, or is a Unix time."""
    if len(values) < _FEWEST_UNNAMED_TIMES:
        return False
    span = values[-1] - values[0]
    is_even = np.abs((values - values[0]) / span - np.cumsum(sizes) / sizes.sum()).max() < 0.15
    counts_up = np.mean(np.diff(values) == 1) > 0.9 and sizes.var() < 0.3 * sizes.mean()
    is_unix_time = any(6e8 * unit < values[0] and values[-1] < 2.5e9 * unit for unit in (1, 1000))
    return bool(is_even and (is_sorted or counts_up or is_unix_time))


def _is_by_class(labels: Ints) -> bool:
    """Whether each class has one stretch of the rows, some wrong labels aside."""
    stretches = np.array_split(labels, min(max(_STRETCHES, 4 * int(labels.max())), len(labels) // 10))
    counts = [np.bincount(stretch) for stretch in stretches]
    commonest = np.array([each.argmax() for each in counts])
    changes = np.count_nonzero(np.diff(commonest))
    is_pure = sum(each.max() for each in counts) > 0.7 * len(labels)
    return bool(is_pure and 0 < changes < len(np.unique(commonest)))
