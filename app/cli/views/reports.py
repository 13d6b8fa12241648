"""Evaluations, thresholds, drift, and where a review stands."""

from rich.console import RenderableType

from app.cli.views import parts
from app.cli.views.parts import Json, count

SHOWN_THRESHOLDS = {1, 2, 5, 10, 20, 50, *range(100, 1000, 100), 950, 990}  # in thousandths


def evaluation(found: Json) -> RenderableType:
    return parts.paragraphs(
        f"{found['model']} on {count(found['rows'], 'row')}",
        parts.facts(parts.error_facts(found, "")),
        parts.classes(found),
        found["comparison"] and verdict(found),
    )


def verdict(found: Json) -> str:
    other = found["comparison"]
    return parts.compared(found["model"], found["error"], other["model"], other["error"], other)


def thresholds(found: Json) -> RenderableType:
    rows = (
        [f"{row['threshold']:g}", *(f"{row[share]:.1%}" for share in ("flagged", "recall", "precision"))]
        for row in found["thresholds"]
        if round(1000 * row["threshold"]) in SHOWN_THRESHOLDS
    )
    return parts.paragraphs(
        f"{found['model']}, answering {found['label']} from each probability up, in validation",
        parts.table(["Threshold", "Rows flagged", "Found (recall)", "Right when given (precision)"], rows),
    )


def drift(found: Json) -> RenderableType:
    model, hours = found["model"], found["hours"]
    source = "in the file" if hours is None else f"served in the last {count(hours, 'hour')}"
    if not found["rows"]:
        return f"{model}: there are no rows {source}, so there is nothing to compare."
    drifted = sum(feature["drifted"] for feature in found["features"])
    finding = f"drift in {count(drifted, 'column')}" if drifted else "no drift"
    rows = [
        [
            feature["name"],
            "yes" if feature["drifted"] else "no",
            f"{feature['distance']:.2f}",
            f"{feature['missing']:.0%}",
            f"{feature['training_missing']:.0%}",
        ]
        for feature in found["features"]
    ]
    headings = ["Column", "Drifted", "Distance (0 to 1)", "Missing", "Missing in training"]
    errors = "The expected error is {expected_error:.1%}. In validation it was {validation_error:.1%}."
    return parts.paragraphs(
        f"{model}: {finding}, over {count(found['rows'], 'row')} {source}.",
        parts.table(headings, parts.shortened(rows), words=2),
        None if found["expected_error"] is None else errors.format_map(found),
    )


def receipt(totals: Json) -> str:
    return (
        f"Stored {count(totals['stored'], 'review')}. In all: {totals['reviewed']:,} reviewed, "
        f"{totals['corrected']:,} corrected, {totals['dropped']:,} dropped.\n"
        f"About {parts.with_range(totals['estimated_noise'], totals['noise_range'])} of the labels "
        "still look wrong.\n"
        f"Go on with `softmargin queue {totals['model']}`, or `softmargin retrain {totals['model']}`."
    )
