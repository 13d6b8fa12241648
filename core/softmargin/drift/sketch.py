"""Counts that stand for any number of rows, in a size that does not depend on it."""

import zlib
from dataclasses import dataclass
from typing import Self

import safetensors.numpy

from softmargin.arrays import Floats, Ints


@dataclass(frozen=True)
class Sketch:
    training: Ints  # (signals, bins): what `signals` is compared with, so that a verdict needs no model
    signals: Ints
    votes: Ints  # the rows in each step of the reference's grid
    labels: Ints  # the rows that were given each class
    errors: Floats  # of those, how many are expected to be wrong

    @property
    def rows(self) -> int:
        return int(self.labels.sum())

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.training,
            self.signals + other.signals,
            self.votes + other.votes,
            self.labels + other.labels,
            self.errors + other.errors,
        )

    def dump(self) -> bytes:
        return zlib.compress(safetensors.numpy.save(vars(self)), level=1)

    @classmethod
    def load(cls, data: bytes) -> Self:
        return cls(**safetensors.numpy.load(zlib.decompress(data)))
