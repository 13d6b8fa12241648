"""A model's figures on a posted table."""

from pydantic import Field

from app.operations.batch import TableBatch
from app.operations.context import Context
from app.operations.served import Served
from app.wire.contents import unpack
from app.wire.replies import Reply
from app.wire.upload import Upload
from softmargin.features.classes import ThresholdField
from softmargin.fields import validate
from softmargin.reports.evaluation import Evaluation, evaluate
from softmargin.tables.options import ReadOptions


class EvaluateFields(ReadOptions):
    target: str | None = Field(None, description="The column of labels, if it is not named as in training.")
    against: str | None = Field(None, description="Another model, to compare with on the same rows.")
    group: str | None = Field(
        None, description="A column of entities, which the ranges then count. By default validation's."
    )
    threshold: ThresholdField = None


class ModelEvaluation(Evaluation):
    model: str


def of_posted_rows(context: Context, served: Served, upload: Upload) -> Reply:
    limits = context.settings.limits
    contents = unpack(upload, limits)
    asked = validate(EvaluateFields, contents.fields)
    other = None if asked.against is None else context.model(asked.against)
    table = contents.table(asked, limits, expected=served.model.encoder.names)
    batch = TableBatch(table)
    context.allowance.check_time(sum(each.microseconds(batch) for each in (served, other) if each))
    found = evaluate(
        served.model,
        table,
        target=asked.target,
        group=asked.group,
        threshold=asked.threshold,
        against=other.model if other else None,
    )
    if other and found.comparison:
        found.comparison.model = other.reference
    return Reply(ModelEvaluation(model=served.reference, **dict(found)).model_dump_json().encode())
