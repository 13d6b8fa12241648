"""What is known of each training row. It is stored beside the model, and never exported with it."""

from dataclasses import dataclass

from softmargin.arrays import Bytes, Floats, Floats32, Ints
from softmargin.errors import ConflictError
from softmargin.model.file import dump_arrays, load_arrays
from softmargin.noise.model import NoiseModel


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
    suggested: Ints | None = None  # the most probable true class; in version 1, the likeliest but the label
    # Reports of version 1 lack what follows.
    probabilities: Floats32 | None = None  # (rows, classes): of each true class, by the features alone
    confusion: Floats | None = None  # with `slips`, a `NoiseModel`
    slips: Floats | None = None
    noise_range: Floats | None = None
    labellers: Ints | None = None  # who gave each label, if the table says
    answers: Ints | None = None  # the class that validation served, or -1 for a row that it did not score
    first_pass: Bytes | None = None  # of a retrained version: see `reviews.record.FirstPass`

    def posterior(self) -> Floats32:
        """(rows, classes): the chance of each true class, given the features, the label and its labeller."""
        if self.probabilities is None or self.confusion is None or self.slips is None:
            raise ConflictError("This model has no noise model. Train it again, with folds.")
        return NoiseModel(self.confusion, self.slips).posterior(
            self.probabilities, self.labels, self.labellers
        )


def dump_report(report: Report) -> bytes:
    return dump_arrays({name: array for name, array in vars(report).items() if array is not None})


def load_report(data: bytes) -> Report:
    return Report(**load_arrays(data))
