"""The interfaces of a learner: for training, and for what it leaves in a model."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.encoded import Encoded
from softmargin.errors import InvalidInputError

Hypothesis = TypeVar("Hypothesis")


class Hypotheses(Protocol):
    """Hypotheses of one kind as flat arrays, with values in [-1, 1]. They know nothing of training."""

    kind: ClassVar[str]

    def __len__(self) -> int: ...

    def outputs(self, rows: Encoded) -> Floats32:
        """Every hypothesis on every row, as (hypotheses, rows)."""

    def add_votes(self, rows: Encoded, weights: Floats, columns: Ints, votes: Floats) -> None:
        """Adds weights[t] · h_t(row) to votes[row, columns[t]], skipping weights of zero.

        A row's result does not depend on the other rows.
        """

    def cost(self, weights: Floats) -> float:
        """Rough microseconds to score one row, from the shapes alone, so that a search is repeatable."""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Everything that the model file keeps."""


class LearnerHypotheses(Hypotheses, Protocol):
    """Those that a kind of learner makes, which can be read back by themselves."""

    @classmethod
    def example(cls) -> Self:
        """One hypothesis on one number column. Scoring with it compiles this kind's kernels."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        """Distrusts the arrays: whatever it accepts scores any matrix of these columns to finite votes."""


class Learner(Protocol[Hypothesis]):
    """Fits hypotheses to one sample. Several threads may call `fit` at once, each for one class."""

    @property
    def is_random(self) -> bool:
        """Whether a useless hypothesis is worth drawing again."""

    def fit(
        self, signs: Floats32, weights: Floats, random: np.random.Generator
    ) -> tuple[Hypothesis, Floats32]:
        """A hypothesis for labels of ±1 under weights that sum to 1, and its value on each row."""

    def pack(self, hypotheses: Sequence[Hypothesis]) -> Hypotheses: ...


class DirectLearner(Protocol):
    """Fits one sample without boosting, for one setting after another."""

    @property
    def fit(self) -> Callable[..., Hypotheses]:
        """From a candidate's parameters as keywords, one hypothesis for each vote column."""

    def residuals(self, agreement: Floats) -> Floats:
        """How hard each row pulls on a fit whose votes times the targets are these. It is the influence."""


def require(condition: object, problem: str) -> None:
    """Refuses a model file that breaks one of the rules that the kernels rely on."""
    if not condition:
        raise InvalidInputError(f"This is not a usable model file: {problem}.")


def take_array(
    arrays: Mapping[str, NDArray[Any]], name: str, dtype: DTypeLike, *shape: int | None
) -> NDArray[Any]:
    """A finite, writable array from a model file. None in the shape stands for any length."""
    require(name in arrays, f"the array {name!r} is absent")
    array = arrays[name]
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    require(array.dtype == dtype and fits, f"the array {name!r} has the wrong type or shape")
    require(np.isfinite(array).all(), f"the array {name!r} is not finite")
    # numba would compile anew for a read-only or unaligned array.
    return np.require(array, requirements=["C", "A", "W"])


def arrays_under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Those named `prefix.NAME`, by NAME."""
    return {name[len(prefix) + 1 :]: array for name, array in arrays.items() if name.startswith(f"{prefix}.")}
