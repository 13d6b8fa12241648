"""Finds columns that alone predict the target, which usually means that they were derived from it."""

import numpy as np

from softmargin.arrays import Floats32, Ints
from softmargin.features.encoder import Encoder
from softmargin.tables.cells import quote
from softmargin.tables.table import Table

_FEWEST_ROWS = 20  # below this it happens by chance
_SAMPLE = 400
_FEWEST_ROWS_FOR_NEARLY = 10  # of each class
_NEARLY = 0.15  # of the error of guessing, with the classes weighed alike
_BINS = 32

REMEDY = "If it is not known at the time of prediction, list it in `ignore`."


def leak_warnings(table: Table, encoder: Encoder, rows: Ints, labels: Ints) -> list[str]:
    """A sample clears nearly every column, so that few have to be sorted whole."""
    if len(rows) < _FEWEST_ROWS:
        return []
    counts = np.bincount(labels)
    rarer = np.flatnonzero(labels != counts.argmax())
    sample = np.union1d(_spread(np.arange(len(rows))), _spread(rarer))
    matrix = encoder.encode(table, rows[sample])[0].dense
    perfect, nearly = [], []
    for source, feature in enumerate(encoder.features):
        if not feature.levels:
            continue
        column = int(np.searchsorted(encoder.sources, source))
        is_category = bool(encoder.levels[column])
        if _could_decide(matrix[:, column], labels[sample], len(counts), is_category) and _decides(
            Encoder([feature]).encode(table, rows)[0].dense[:, 0], labels, len(counts), is_category
        ):
            perfect.append(feature.name)
        elif _nearly_decides(matrix[:, column], labels[sample], is_category):
            nearly.append(feature.name)
    # Where many columns come close, the task is merely easy. So it is where there is only one.
    if len(nearly) > 2 or len(encoder.features) == 1:
        nearly = []
    return [
        f"Column {quote(name)} alone predicts the target {how}, so it may be a leak. {REMEDY}"
        for names, how in ((perfect, "perfectly"), (nearly, "almost perfectly"))
        for name in names
    ]


def _nearly_decides(values: Floats32, labels: Ints, is_category: bool) -> bool:
    """Each row is given the class that the other rows of its category, or its bin of numbers, point to."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if np.sort(sizes)[-2] < _FEWEST_ROWS_FOR_NEARLY:
        return False
    _, bins, counts = np.unique(values, return_inverse=True, return_counts=True)
    most = min(max(_BINS, 4 * len(sizes)), len(values) // 5)
    if not is_category and len(counts) > most:
        bins = ((np.cumsum(counts) - counts / 2) * most / len(values)).astype(int)[bins]
    weights, rows = 1 / np.maximum(sizes, _FEWEST_ROWS_FOR_NEARLY)[labels], np.arange(len(labels))
    votes = np.bincount(bins * len(sizes) + labels, weights, (bins.max() + 1) * len(sizes))
    votes = votes.reshape(-1, len(sizes))[bins]
    own = votes[rows, labels] - 1.001 * weights
    votes[rows, labels] = 0
    guessing = weights.sum() - np.bincount(labels, weights).max()
    return bool(weights @ (own < votes.max(axis=1)) < _NEARLY * guessing)


def _spread(positions: Ints) -> Ints:
    return positions[:: max(1, len(positions) // _SAMPLE)]


def _runs(values: Floats32, labels: Ints) -> tuple[bool, int, int]:
    """Whether each value has one label, and the runs of values and of labels in sorted order."""
    values = np.nan_to_num(values, nan=np.inf)
    order = np.argsort(values)
    new_value, new_label = values[order][1:] != values[order][:-1], np.diff(labels[order]) != 0
    return not np.any(new_label & ~new_value), int(new_value.sum()) + 1, int(new_label.sum()) + 1


def _could_decide(values: Floats32, labels: Ints, classes: int, is_category: bool) -> bool:
    is_pure, distinct, label_runs = _runs(values, labels)
    return is_pure and (is_category or label_runs <= classes or distinct <= len(values) / 5)


def _decides(values: Floats32, labels: Ints, classes: int, is_category: bool) -> bool:
    """Thresholds separate the classes, or values that repeat well each belong to one."""
    is_pure, distinct, label_runs = _runs(values, labels)
    return is_pure and (distinct <= len(values) / 5 or (label_runs <= classes and not is_category))
