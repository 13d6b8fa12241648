"""Served rows on their way to being counted."""

from collections.abc import Sequence

import msgspec
import numpy as np

from app.operations.served import Served
from softmargin.drift.sketch import Sketch
from softmargin.encoded import Encoded, SparseBlock
from softmargin.model.scorer import Prediction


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
    served, encoded, prediction = msgspec.structs.astuple(batches[0])
    if len(batches) > 1:
        texts = zip(*(batch.encoded.sparse for batch in batches), strict=True)
        dense = np.concatenate([batch.encoded.dense for batch in batches])
        encoded = Encoded(dense, tuple(map(SparseBlock.stacked, texts)))
        prediction = Prediction.stacked([batch.prediction for batch in batches])
    return Counted(served.name, served.version, served.model.sketch(encoded, prediction))
