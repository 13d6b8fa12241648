"""What is known of each training row. It is stored beside the model, and never exported with it."""

from dataclasses import dataclass

from softmargin.arrays import Floats, Ints
from softmargin.model.file import dump_arrays, load_arrays


@dataclass(frozen=True)
class Report:
    rows: Ints  # each one's number in the table
    labels: Ints
    weights: Floats
    margins: Floats
    influence: Floats  # sums to 1
    # The rest comes from models that did not see the row, and is None without folds.
    validation_margins: Floats | None = None
    scores: Floats | None = None  # the chance that the label is wrong
    suggested: Ints | None = None


def dump_report(report: Report) -> bytes:
    return dump_arrays({name: array for name, array in vars(report).items() if array is not None})


def load_report(data: bytes) -> Report:
    return Report(**load_arrays(data))
