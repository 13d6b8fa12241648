"""The labelled rows of one fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints, Matrix
from softmargin.encoded import Encoded

_LEAST_CERTAINTY = 1e-3  # boosting needs every weight above zero

# The soft labels of some rows, from what is known of those rows alone.
SoftLabels = Callable[[Ints], Floats32]


def vote_columns(classes: int) -> int:
    """With two classes there is one vote, which speaks for the second. With more, each has its own."""
    return 1 if classes == 2 else classes


@dataclass(frozen=True)
class Sample:
    rows: Encoded
    levels: Ints  # for each dense column: 0 for a number, else the count of its categories
    labels: Ints  # below `classes`; a class may have no rows
    sample_weight: Floats  # all positive: a 2 acts like a repeated row
    classes: int
    soft_labels: Floats32 | None = None  # (rows, classes): the chance of each class, where it is not certain
    groups: Ints | None = None  # rows that share a number are related: of one entity, original or period
    labellers: Ints | None = None  # who gave each label, from 0
    soft_labels_from: SoftLabels | None = None  # where a row's soft label depends on other rows

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Ints) -> Self:
        return replace(
            self,
            rows=self.rows[rows],
            labels=self.labels[rows],
            sample_weight=self.sample_weight[rows],
            soft_labels=None if self.soft_labels is None else self.soft_labels[rows],
            groups=None if self.groups is None else self.groups[rows],
            labellers=None if self.labellers is None else self.labellers[rows],
            soft_labels_from=None,
        )

    def training_part(self, rows: Ints) -> Self:
        """The rows that train a fold, with soft labels that owe nothing to the reviews of the others."""
        part = self[rows]
        return replace(part, soft_labels=self.soft_labels_from(rows)) if self.soft_labels_from else part

    @property
    def matrix(self) -> Matrix:
        return self.rows.dense

    @property
    def columns(self) -> range:
        return range(vote_columns(self.classes))

    def target(self, column: int) -> Floats32:
        """What a vote column should say of each row: ±1, or in between for a soft label."""
        own = 1 if self.classes == 2 else column
        if self.soft_labels is not None:
            return 2 * self.soft_labels[:, own] - 1
        return np.where(self.labels == own, np.float32(1), np.float32(-1))

    def chances(self) -> Floats32:
        """(rows, classes): the soft labels, or else 1 for each row's label."""
        if self.soft_labels is not None:
            return np.ascontiguousarray(self.soft_labels, np.float32)
        return np.eye(self.classes, dtype=np.float32)[self.labels]

    def targets(self) -> Floats32:
        """(rows, vote columns)."""
        return np.column_stack([self.target(column) for column in self.columns])

    def signs_and_weights(self, column: int) -> tuple[Floats32, Floats]:
        """For boosting, which needs ±1: a soft label is its likelier side, and weighs by its certainty."""
        target = self.target(column)
        if self.soft_labels is None:
            return target, self.sample_weight
        signs = np.where(target > 0, np.float32(1), np.float32(-1))
        return signs, self.sample_weight * np.maximum(np.abs(target), _LEAST_CERTAINTY)
