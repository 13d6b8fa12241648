"""Served rows on their way to being counted."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add

import msgspec
import numpy as np

from app.operations.served import Served
from softmargin.drift.sketch import Sketch
from softmargin.encoded import Encoded, SparseBlock
from softmargin.model.scorer import Prediction

ROWS_AT_ONCE = 4000  # enough to share the cost of a call, and few enough to stay in the cache


class Scored(msgspec.Struct, gc=False):
    served: Served
    encoded: Encoded
    prediction: Prediction


class Counted(msgspec.Struct, gc=False):
    name: str
    version: int
    sketch: Sketch


def count(batches: Sequence[Scored]) -> Counted:
    """They are all of one version."""
    served = batches[0].served
    sketches = (served.model.sketch(*_joined(group)) for group in _groups(batches))
    return Counted(served.name, served.version, reduce(add, sketches))


def _groups(batches: Sequence[Scored]) -> Iterator[Sequence[Scored]]:
    first = rows = 0
    for end, batch in enumerate(batches, 1):
        rows += len(batch.encoded)
        if rows >= ROWS_AT_ONCE or end == len(batches):
            yield batches[first:end]
            first, rows = end, 0


def _joined(batches: Sequence[Scored]) -> tuple[Encoded, Prediction]:
    if len(batches) == 1:
        return batches[0].encoded, batches[0].prediction
    dense = np.concatenate([batch.encoded.dense for batch in batches])
    texts = map(SparseBlock.stacked, zip(*(batch.encoded.sparse for batch in batches), strict=True))
    return Encoded(dense, tuple(texts)), Prediction.stacked([batch.prediction for batch in batches])
