"""A trained model: an encoder, a scorer, and what it says about itself."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from softmargin.arrays import Floats, Ints, Label, Matrix
from softmargin.errors import InvalidInputError
from softmargin.features.encoder import Encoder
from softmargin.model.scorer import Prediction, Scorer, margins_of

_BYTES_FOR_AN_ENTRY = 400  # a round of the history, or a category, as Python objects


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    scorer: Scorer
    summary: dict[str, Any]  # a `Summary`, as JSON
    history: dict[str, Any]  # a `History`, as JSON

    @property
    def classes(self) -> list[Label]:
        return self.summary["classes"]

    @property
    def target(self) -> str:
        return self.summary["target"]

    @property
    def id_column(self) -> str | None:
        return self.summary["id_column"]

    @property
    def rounds(self) -> int:
        return len(self.history["rounds"])

    @cached_property
    def nbytes(self) -> int:
        """About the memory that it takes in service, where scorers keep a second form of their arrays."""
        arrays = sum(array.nbytes for member in self.scorer.members for array in member.arrays().values())
        entries = self.rounds + len(self.encoder.levels) + int(self.encoder.levels.sum())
        return 3 * arrays + _BYTES_FOR_AN_ENTRY * entries

    def predict(self, matrix: Matrix) -> Prediction:
        return self.scorer.decide(self.scorer.votes(matrix))

    def margins(self, matrix: Matrix, labels: Ints, rounds: int | None = None) -> Floats:
        if rounds is not None and not 1 <= rounds <= self.rounds:
            raise InvalidInputError(f"There is no round {rounds}: this model has rounds 1 to {self.rounds}.")
        return margins_of(self.scorer.votes(matrix, rounds), labels)
