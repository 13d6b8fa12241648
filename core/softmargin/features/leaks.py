"""Finds columns that alone predict the target, which usually means that they were derived from it."""

import numpy as np

from softmargin.arrays import Floats32, Ints
from softmargin.features.encoder import Encoder
from softmargin.tables.cells import quote
from softmargin.tables.table import Table

_FEWEST_ROWS = 20  # below this it happens by chance
_SAMPLE = 400


def leak_warnings(table: Table, encoder: Encoder, rows: Ints, labels: Ints) -> list[str]:
    """A sample clears nearly every column, so that few have to be sorted whole."""
    if len(rows) < _FEWEST_ROWS:
        return []
    counts = np.bincount(labels)
    rarer = np.flatnonzero(labels != counts.argmax())
    sample = np.union1d(_spread(np.arange(len(rows))), _spread(rarer))
    matrix = encoder.encode(table, rows[sample])[0].dense
    warnings = []
    for source, feature in enumerate(encoder.features):
        if not feature.levels:
            continue
        column = int(np.searchsorted(encoder.sources, source))
        is_category = bool(encoder.levels[column])
        if _could_decide(matrix[:, column], labels[sample], len(counts), is_category):
            values = Encoder([feature]).encode(table, rows)[0].dense[:, 0]
            if _decides(values, labels, len(counts), is_category):
                warnings.append(
                    f"Column {quote(feature.name)} alone predicts the target perfectly. "
                    "If it is not known at the time of prediction, list it in `ignore`."
                )
    return warnings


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
