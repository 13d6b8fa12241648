"""The one path of every prediction: a request gives a batch, `score` a result, and the request a reply."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

import msgspec
from pydantic import BaseModel, Field

from app.operations.batch import Batch
from app.operations.context import Context
from app.operations.counting import Counted, Scored, count
from app.operations.served import Served
from app.wire.replies import Reply
from app.wire.upload import Upload
from softmargin.encoded import Encoded
from softmargin.features.classes import ThresholdField
from softmargin.limits import Limits
from softmargin.model.scorer import Prediction
from softmargin.reports.explanations import Explanations, explain


class ScoringOptions(BaseModel):
    """What a caller can say about how rows are scored. Each is a field of /predict."""

    threshold: ThresholdField = None
    explain: bool = Field(
        default=False, description="Adds the votes, and what each feature gave to the label's vote."
    )


DEFAULT_OPTIONS = ScoringOptions()


class Result(msgspec.Struct, gc=False):
    served: Served
    batch: Batch
    encoded: Encoded
    prediction: Prediction
    explanations: Explanations | None
    warnings: list[str]


def score(
    served: Served, batch: Batch, options: ScoringOptions = DEFAULT_OPTIONS, rounds: int | None = None
) -> Result:
    model = served.model
    encoded, warnings = batch.encode(model.encoder)
    prediction = model.predict(encoded, rounds=rounds, threshold=options.threshold)
    reasons = (
        explain(model, encoded, prediction.labels, batch.texts(model.encoder)) if options.explain else None
    )
    return Result(served, batch, encoded, prediction, reasons, warnings)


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
    for_drift: Scored | Counted | None  # None for a model that cannot measure it


def answer(request: ScoringRequest, served: Served, batch: Batch) -> Answer:
    result = score(served, batch, request.options)
    assumes_order = batch.by_position and not served.is_pinned_by(request.model)
    scored = Scored(served, result.encoded, result.prediction) if served.model.reference else None
    return Answer(request.write(result), served.reference, batch.size, assumes_order, scored)


def answer_upload(context: Context, upload: Upload, decode: Decode) -> Answer:
    request = decode(upload, context.allowance)
    served = context.model(request.model)
    batch = request.read(served, context.allowance)
    context.allowance.check_time(served.microseconds(batch, request.options.explain))
    answered = answer(request, served, batch)
    if isinstance(scored := answered.for_drift, Scored):
        answered.for_drift = count([scored]) if context.settings.count_served else None
    return answered
