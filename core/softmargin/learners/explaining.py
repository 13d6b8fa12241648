"""How a kind of hypotheses shares its vote among the user's features."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.encoded import Encoded

Explained = TypeVar("Explained")  # a kind of hypotheses


class Sources(NamedTuple):
    """The feature that each dense column comes from, and that of each sparse block."""

    dense: Ints
    sparse: Ints
    features: int


class Attribution(NamedTuple):
    """A row's baseline and contributions add up to its vote."""

    baselines: Floats
    contributions: Floats  # (rows, features)
    ngrams: tuple[Floats, ...]  # for each sparse block, how far each of its entries moved the vote

    @classmethod
    def empty(cls, rows: Encoded, features: int) -> Self:
        ngrams = tuple(np.zeros(len(block.values)) for block in rows.sparse)
        return cls(np.zeros(len(rows)), np.zeros((len(rows), features)), ngrams)


@dataclass(frozen=True)
class Explainer(ABC, Generic[Explained]):
    """A feature that is left out takes its values from the background, a summary of the training rows."""

    hypotheses: Explained
    weights: Floats
    columns: Ints  # the vote column of each hypothesis
    vote_columns: int
    sources: Sources
    background: Floats32 | None  # None in a model of an earlier release. It comes unchecked from a file.

    def __post_init__(self) -> None:
        """Raises if the background will not do."""

    @classmethod
    def summarise(cls, hypotheses: Explained, rows: Encoded, sample_weight: Floats) -> Floats32 | None:
        """The background, if the kind needs one. It goes into the model file, so it must hold no row."""
        return None

    @abstractmethod
    def add(self, rows: Encoded, wanted: Ints, attribution: Attribution) -> None:
        """Adds the parts of one vote column for each row. A row's parts do not depend on the other rows."""

    @abstractmethod
    def cost(self) -> float:
        """Rough microseconds for one row."""
