"""A fitted linear model: one hypothesis for each vote column, clipped to [-1, 1].

Its inputs are blocks of slots: one block for each text feature, and a last one for the dense columns.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Floats32, Ints
from softmargin.compiled import fast_kernel, kernel
from softmargin.encoded import Encoded
from softmargin.learners.base import require, take_array
from softmargin.learners.linear.basis import KNOTS, Basis

_MOST_SLOTS = 2**27
_ENTRIES_FOR_A_TEXT = 200


@dataclass(frozen=True)
class LinearModel:
    kind: ClassVar[str] = "linear"

    basis: Basis
    bounds: NDArray[np.int64]  # each text block's first slot, and then the dense block's
    slots: NDArray[np.int32]  # those that have coefficients
    coefficients: NDArray[np.float16]  # (len(slots), hypotheses)
    intercepts: Floats32
    means: Floats32  # (text blocks + dense columns, hypotheses): what each adds to the mean training row

    def __len__(self) -> int:
        return len(self.intercepts)

    def scores(self, rows: Encoded) -> Floats32:
        """(rows, hypotheses), before clipping."""
        scores = np.empty((len(rows), len(self)), np.float32)
        scores[:] = self.intercepts
        coefficients, text_places, dense_places = self._tables
        for block, places in zip(rows.sparse, text_places, strict=False):
            _add_products(block.starts, block.indices, block.values, places, coefficients, scores)
        if len(dense_places):
            block = self.basis.expand(rows.dense)
            _add_products(block.starts, block.indices, block.values, dense_places, coefficients, scores)
        return scores

    def outputs(self, rows: Encoded) -> Floats32:
        return np.ascontiguousarray(self.scores(rows).clip(-1, 1).T)

    def add_votes(self, rows: Encoded, weights: Floats, columns: Ints, votes: Floats) -> None:
        _add_clipped(self.scores(rows), weights, columns, votes)

    def cost(self, weights: Floats) -> float:
        entries = _ENTRIES_FOR_A_TEXT * (len(self.bounds) - 1) + 2 * len(self.basis.levels)
        return entries * (0.002 + 0.0001 * len(self))

    @cached_property
    def _tables(self) -> tuple[Floats32, list[Ints], Ints]:
        """The coefficients, and for each block the row of them that each slot has, or -1."""
        places = np.full(self.bounds[-1] + self.basis.offsets[-1], -1, np.int32)
        places[self.slots] = np.arange(len(self.slots))
        of_texts = [places[start:end] for start, end in pairwise(self.bounds)]
        return self.coefficients.astype(np.float32), of_texts, places[self.bounds[-1] :]

    @classmethod
    def example(cls) -> Self:
        basis, zero = (
            Basis(np.zeros(1, np.int32), np.zeros((1, KNOTS), np.float32)),
            np.zeros((1, 1), np.float32),
        )
        return cls(
            basis, np.zeros(1, np.int64), np.zeros(1, np.int32), zero.astype(np.float16), zero[0], zero
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        names = ("bounds", "slots", "coefficients", "intercepts", "means")
        return {"knots": self.basis.knots} | {name: getattr(self, name) for name in names}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints) -> Self:
        basis = Basis(levels, take_array(arrays, "knots", np.float32, len(levels), KNOTS))
        bounds = take_array(arrays, "bounds", np.int64, None)
        slots = take_array(arrays, "slots", np.int32, None)
        intercepts = take_array(arrays, "intercepts", np.float32, None)
        coefficients = take_array(arrays, "coefficients", np.float16, len(slots), len(intercepts))
        require(
            len(bounds)
            and bounds[0] == 0
            and (bounds[1:] >= bounds[:-1]).all()
            and bounds[-1] <= _MOST_SLOTS,
            "a linear member's blocks are out of order",
        )
        require(
            ((slots >= 0) & (slots < bounds[-1] + basis.offsets[-1])).all(),
            "a linear member weighs an input that does not exist",
        )
        means = take_array(arrays, "means", np.float32, len(bounds) - 1 + len(levels), len(intercepts))
        return cls(basis, bounds, slots, coefficients, intercepts, means)


@fast_kernel
def _add_products(
    starts: Ints, indices: Ints, values: Floats32, places: Ints, coefficients: Floats32, scores: Floats32
) -> None:
    for row in range(len(scores)):
        for entry in range(starts[row], starts[row + 1]):
            if 0 <= indices[entry] < len(places) and places[indices[entry]] >= 0:
                place, value = places[indices[entry]], values[entry]
                for hypothesis in range(scores.shape[1]):
                    scores[row, hypothesis] += value * coefficients[place, hypothesis]


@kernel
def _add_clipped(scores: Floats32, weights: Floats, columns: Ints, votes: Floats) -> None:
    for row in range(len(scores)):
        for hypothesis in range(len(weights)):
            votes[row, columns[hypothesis]] += weights[hypothesis] * min(max(scores[row, hypothesis], -1), 1)
