"""A trained model: an encoder, a scorer, and what it says about itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softmargin.arrays import Floats, Ints, Label
from softmargin.encoded import Encoded
from softmargin.errors import InvalidInputError
from softmargin.features.encoder import Encoder
from softmargin.model.scorer import Prediction, Scorer, margins_of
from softmargin.model.summary import History, Summary

_BYTES_FOR_AN_ENTRY = 400  # a round of the history, or a category, as Python objects


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    scorer: Scorer
    summary: Summary
    history: History

    @property
    def classes(self) -> list[Label]:
        return self.summary.classes

    @property
    def target(self) -> str:
        return self.summary.target

    @property
    def id_column(self) -> str | None:
        return self.summary.id_column

    @property
    def rounds(self) -> int:
        return len(self.history.rounds)

    @cached_property
    def nbytes(self) -> int:
        """About the memory that it takes in service, where scorers keep a second form of their arrays."""
        arrays = sum(array.nbytes for member in self.scorer.members for array in member.arrays().values())
        entries = self.rounds + len(self.encoder.levels) + int(self.encoder.levels.sum())
        return 3 * arrays + _BYTES_FOR_AN_ENTRY * entries

    def predict(self, rows: Encoded, *, rounds: int | None = None) -> Prediction:
        """With `rounds`, by the ensemble as it was after so many."""
        return self.scorer.decide(self._votes(rows, rounds))

    def margins(self, rows: Encoded, labels: Ints, rounds: int | None = None) -> Floats:
        if labels.shape != (len(rows),) or not ((labels >= 0) & (labels < len(self.classes))).all():
            raise InvalidInputError("Each row needs one label, from among the model's classes.")
        return margins_of(self._votes(rows, rounds), labels)

    def _votes(self, rows: Encoded, rounds: int | None) -> Floats:
        """Kernels check no bounds, so nothing reaches them from outside but through this."""
        if rounds is not None and not 1 <= rounds <= self.rounds:
            raise InvalidInputError(f"There is no round {rounds}: this model has rounds 1 to {self.rounds}.")
        dense, width = rows.dense, len(self.encoder.levels)
        if dense.shape[1:] != (width,) or dense.dtype != np.float32 or not dense.flags.c_contiguous:
            raise InvalidInputError(
                f"The model scores rows of {width} float32 columns in C order, as its encoder makes them, "
                f"and not {dense.dtype} of shape {dense.shape}."
            )
        return self.scorer.votes(rows, rounds)
