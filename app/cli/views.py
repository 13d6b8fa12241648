"""Models as a person reads them in a terminal."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from app.cli.terminal import printable

Json = dict[str, Any]

MOST_LISTED = 10
BAR_WIDTH = 24
BRIEF_HEADINGS = "Aliases", "Algorithm", "Rows", "Error", "Noise", "Created"
EARLY_ENDINGS = {
    "perfect_hypothesis": "early: one hypothesis fits every row",
    "no_useful_hypothesis": "early: no further hypothesis helped",
    "time_limit": "at the time limit",
}


def model_summary(model: Json) -> RenderableType:
    aliases = f"  {', '.join(model['aliases'])}" if model["aliases"] else ""
    title = Text.assemble((printable(model["model"]), "bold"), (printable(aliases), "green"))
    parts = [_facts(model), _metrics(model["metrics"]), _classes(model["metrics"]), _importance(model)]
    if model["noise_range"] is not None:
        parts.append(_noise(model))
    return Group(title, *(piece for part in parts for piece in ("", part)))


def model_list(names: list[Json]) -> RenderableType:
    if not names:
        return "There are no models yet. `softmargin train` makes one."
    rows = (
        [
            named["latest"]["model"],
            ", ".join(f"{alias}={version}" for alias, version in named["aliases"].items()),
            *_in_brief(named["latest"]),
        ]
        for named in names
    )
    return _table(["Newest", *BRIEF_HEADINGS], rows, words=3)


def version_list(versions: list[Json]) -> RenderableType:
    rows = ([version["model"], ", ".join(version["aliases"]), *_in_brief(version)] for version in versions)
    return _table(["Version", *BRIEF_HEADINGS], rows, words=3)


def _in_brief(version: Json) -> list[str]:
    validation = version["metrics"]["validation"]
    return [
        version["algorithm"],
        f"{version['rows']:,}",
        _figure(validation and validation["error"], ".1%"),
        _noise_in_brief(version),
        f"{datetime.fromisoformat(version['created_at']).astimezone():%Y-%m-%d %H:%M}",
    ]


def _facts(model: Json) -> Table:
    members = sorted(model["members"], key=lambda member: -member["share"])
    params = " ".join(f"{name}={value}" for name, value in model["params"].items())
    left_out = [["{name} ({reason})".format_map(column)] for column in model["ignored"]]
    noun = "hypothesis" if model["hypotheses"] == 1 else "hypotheses"
    facts = {
        "Target": model["target"],
        "Table": f"{model['rows']:,} rows, {len(model['features']):,} features",
        "Left out": ", ".join(row[0] for row in _shortened(left_out)),
        "Method": ", ".join(map("{share:.0%} {algorithm} ({learner})".format_map, members)),
        "Parameters": params if len(members) == 1 else "",
        "Training": f"{model['hypotheses']:,} {noun}, {model['folds']} folds, {model['fit_seconds']:.1f} s",
        "Stopped": EARLY_ENDINGS.get(model["stopped"], ""),
    }
    grid = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    for name, fact in facts.items():
        if fact:
            grid.add_row(name, printable(fact))
    return grid


def _metrics(metrics: Json) -> Table:
    rows = (
        [on, _figure(found["error"], ".1%"), _figure(found["log_loss"], ".3f"), _figure(found["auc"], ".3f")]
        for on in ("validation", "training")
        if (found := metrics[on])
    )
    return _table(["Rows", "Error", "Log loss", "AUC"], rows)


def _classes(metrics: Json) -> RenderableType:
    on = "validation" if metrics["validation"] else "training"
    rows = [
        [str(found["label"]), f"{found['rows']:,}", f"{found['precision']:.1%}", f"{found['recall']:.1%}"]
        for found in sorted(metrics[on]["by_class"], key=lambda found: -found["rows"])
    ]
    return _table([f"Class ({on})", "Rows", "Precision", "Recall"], _shortened(rows))


def _importance(model: Json) -> RenderableType:
    rows = [
        [found["name"], f"{found['importance']:6.1%} " + "█" * round(found["importance"] * BAR_WIDTH)]
        for found in model["importance"]
    ]
    return _table(["Feature", "Importance"], _shortened(rows), words=2)


def _noise_in_brief(version: Json) -> str:
    """Nothing for a model of an earlier release, whose estimate has no range."""
    if version["noise_range"] is None:
        return "-"
    low, high = version["noise_range"]
    return f"{version['estimated_noise']:.0%} ({100 * low:.0f}–{high:.0%})"


def _noise(model: Json) -> str:
    noise, (low, high), rows = model["estimated_noise"], model["noise_range"], model["rows"]
    return printable(
        f"About {noise:.1%} of the labels look wrong ({round(noise * rows):,} of {rows:,}), in a range of "
        f"{low:.1%} to {high:.1%}.\nMistakes that follow the columns, as a rule's do, show only in a review. "
        "To see the suspects:\n"
        f"  softmargin suspects {model['model']} --values"
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> Table:
    """The first `words` columns hold text, and the rest figures."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for at, heading in enumerate(headings):
        table.add_column(heading, justify="left" if at < words else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def _shortened(rows: list[list[str]]) -> list[list[str]]:
    more = len(rows) - MOST_LISTED
    return rows if more <= 1 else [*rows[:MOST_LISTED], [f"and {more:,} more"]]


def _figure(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
