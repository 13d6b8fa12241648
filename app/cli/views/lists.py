"""Lists of models, versions, promotions, jobs, datasets and reviews."""

from rich.console import RenderableType

from app.cli.advice import in_command_words
from app.cli.views import parts
from app.cli.views.parts import Json, moment, table

BRIEF_HEADINGS = "Rows", "Error", "Wrong labels", "Created"


def models(names: list[Json]) -> RenderableType:
    if not names:
        return "There are no models yet. `softmargin train` makes one."
    rows = (
        [
            named["served"]["model"],
            ", ".join(f"{alias}={version}" for alias, version in named["aliases"].items()),
            str(named["latest"]["version"]),
            *_in_brief(named["served"]),
        ]
        for named in names
    )
    return table(["Served", "Aliases", "Newest", *BRIEF_HEADINGS], rows, words=2)


def versions(found: list[Json]) -> RenderableType:
    rows = (
        [each["model"], ", ".join(each["aliases"]), each["algorithm"], *_in_brief(each)] for each in found
    )
    note = (
        "Each error is against that version's own labels. To rank two, use `softmargin evaluate --against`."
    )
    return parts.paragraphs(
        table(["Version", "Aliases", "Algorithm", *BRIEF_HEADINGS], rows, words=3),
        note if len(found) > 1 else None,
    )


def promotions(moves: list[Json]) -> RenderableType:
    rows = (
        [moment(move["at"]), move["alias"], str(move["previous"] or "-"), str(move["version"] or "deleted")]
        for move in moves
    )
    return table(["When", "Alias", "From", "To"], rows, words=2) if moves else "No alias has moved yet."


def jobs(found: list[Json]) -> RenderableType:
    rows = ([job["id"], job["model"] or job["name"], _state(job), moment(job["created_at"])] for job in found)
    return table(["Id", "Model", "State", "Created"], rows, words=3) if found else "There are no such jobs."


def datasets(found: list[Json]) -> RenderableType:
    rows = (
        [each["id"], each["name"] or "-", ", ".join(each["models"]), f"{each['rows']:,}"] for each in found
    )
    return table(["Id", "Name", "Models", "Rows"], rows, words=3) if found else "There are no tables yet."


def reviews(found: list[Json]) -> RenderableType:
    rows = (
        [str(each["row"]), str(each["was"]), _outcome(each), moment(each["reviewed_at"])] for each in found
    )
    return table(["Row", "Label", "Review", "When"], rows, words=3) if found else "No row has been reviewed."


def _in_brief(version: Json) -> list[str]:
    validation = version["metrics"]["validation"]
    error = f"{validation['error']:.1%}" if validation else "-"
    return [f"{version['rows']:,}", error, _wrong_labels(version), moment(version["created_at"])]


def _wrong_labels(version: Json) -> str:
    """Nothing for a model of an earlier release, whose estimate has no range."""
    if version["noise_range"] is None or version["near_chance"]:
        return "-"
    low, high = version["noise_range"]
    return f"{version['estimated_noise']:.0%} ({100 * low:.0f}–{high:.0%})"


def _state(job: Json) -> str:
    if job["state"] == "running":
        return f"running, {job['progress']:.0%}: {job['stage']}"
    if job["state"] == "failed" and job["error"]:
        return f"failed: {in_command_words(job['error'])}"
    return "succeeded; model deleted" if job["model_deleted"] else job["state"]


def _outcome(review: Json) -> str:
    if review["drop"]:
        return "dropped"
    return "confirmed" if review["label"] == review["was"] else f"corrected to {review['label']}"
