"""Reports on drift, for the rows that a model has served or for a posted table."""

from typing import Literal

from pydantic import BaseModel, Field

from app.operations.batch import TableBatch
from app.operations.context import Context
from app.operations.scoring import score
from app.operations.served import Served
from app.wire.contents import unpack
from app.wire.replies import SVG, Reply
from app.wire.upload import Upload
from softmargin.drift.distance import compare
from softmargin.drift.sketch import Sketch
from softmargin.fields import validate
from softmargin.reports.drift import DriftReport, describe_drift
from softmargin.reports.plot import draw_drift
from softmargin.tables.options import ReadOptions
from store.database import Database
from store.sketches import KEPT_HOURS, read_totals

USUAL_HOURS = 24


class View(BaseModel):
    format: Literal["json", "svg"] = "json"


class ServedRows(View):
    hours: int = Field(USUAL_HOURS, ge=1, le=KEPT_HOURS, description="Whole hours, besides the current one.")


class PostedRows(ReadOptions, View):
    pass


class Drift(DriftReport):
    model: str
    hours: int | None = Field(description="Null for a posted table.")
    warnings: list[str]


def of_served_rows(context: Context, served: Served, asked: ServedRows) -> Reply:
    nothing = served.model.drift_reference().empty_sketch()
    totals = read_totals(context.database, asked.hours, (served.name, served.version))
    warnings = (
        [] if context.settings.count_served else ["SOFTMARGIN_COUNT_SERVED is off, so no rows are added."]
    )
    return _reply(served, sum((total.sketch for total in totals), nothing), asked, asked.hours, warnings)


def of_posted_rows(context: Context, served: Served, upload: Upload) -> Reply:
    model, limits = served.model, context.settings.limits
    model.drift_reference()  # an old model is refused before the table is read
    contents = unpack(upload, limits)
    asked = validate(PostedRows, contents.fields)
    batch = TableBatch(contents.table(asked, limits, expected=model.encoder.names))
    context.allowance.check_time(served.microseconds(batch))
    result = score(served, batch)
    return _reply(served, model.sketch(result.encoded, result.prediction), asked, None, result.warnings)


def drift_by_name(database: Database) -> dict[str, float]:
    """The largest distance among the features that have drifted, or 0.

    A name is judged by the versions that it served last, so that replacing one ends its alarm.
    """
    latest: dict[str, tuple[int, float]] = {}
    for name, last_hour, sketch in read_totals(database, USUAL_HOURS):
        distances, drifted = compare(sketch.training, sketch.signals)
        found = last_hour, float(distances[drifted].max(initial=0))
        latest[name] = max(latest.get(name, found), found)
    return {name: distance for name, (_, distance) in latest.items()}


def _reply(served: Served, sketch: Sketch, view: View, hours: int | None, warnings: list[str]) -> Reply:
    report = describe_drift(served.model, sketch)
    if report.drifted and report.expected_error is not None:
        warnings = [
            *warnings,
            "`expected_error` allows for another mix of rows, but not for a column whose unit or meaning has "
            "changed. Check the features that have drifted.",
        ]
    if view.format == "svg":
        rows = "posted rows" if hours is None else f"rows served in the last {hours} h"
        return Reply(draw_drift(report, f"{served.reference}, {rows}").encode(), SVG)
    answer = Drift(model=served.reference, hours=hours, warnings=warnings, **dict(report))
    return Reply(answer.model_dump_json().encode())
