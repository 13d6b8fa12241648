"""The one path of every prediction: a request gives a batch, `score` a result, and the request a reply."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import msgspec
from pydantic import BaseModel

from app.operations.batch import Batch
from app.operations.context import Context
from app.operations.served import Served
from app.wire.replies import Reply
from app.wire.upload import Upload
from softmargin.features.classes import ThresholdField
from softmargin.limits import Limits
from softmargin.model.scorer import Prediction


class ScoringOptions(BaseModel):
    """What a caller can say about how rows are scored. Each is a field of /predict."""

    threshold: ThresholdField = None


DEFAULT_OPTIONS = ScoringOptions()


class Result(msgspec.Struct, gc=False):
    served: Served
    batch: Batch
    prediction: Prediction
    warnings: list[str]


def score(
    served: Served, batch: Batch, options: ScoringOptions = DEFAULT_OPTIONS, rounds: int | None = None
) -> Result:
    model = served.model
    encoded, warnings = batch.encode(model.encoder)
    prediction = model.predict(encoded, rounds=rounds, threshold=options.threshold)
    return Result(served, batch, prediction, warnings)


class ScoringRequest(Protocol):
    """A request of /predict or /v2, decoded as far as it can be before its model is known."""

    @property
    def model(self) -> str: ...

    @property
    def options(self) -> ScoringOptions: ...

    def read(self, served: Served, limits: Limits) -> Batch: ...

    def write(self, result: Result) -> Reply: ...


Decode: TypeAlias = Callable[[Upload, Limits], ScoringRequest]


class Answer(msgspec.Struct, gc=False):
    """The reply, and what the API process must know of it. A helper sends this back, so it stays small."""

    reply: Reply
    model: str
    rows: int
    assumes_order: bool  # the columns had no names and the model no version number


def answer(request: ScoringRequest, served: Served, batch: Batch) -> Answer:
    result = score(served, batch, request.options)
    assumes_order = batch.by_position and not served.is_pinned_by(request.model)
    return Answer(request.write(result), served.reference, batch.size, assumes_order)


def answer_upload(context: Context, upload: Upload, decode: Decode) -> Answer:
    request = decode(upload, context.allowance)
    served = context.model(request.model)
    batch = request.read(served, context.allowance)
    context.allowance.check_time(served.microseconds(batch))
    return answer(request, served, batch)
