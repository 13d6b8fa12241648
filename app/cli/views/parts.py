"""The tables and phrases that the views share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table

from app.cli.terminal import printable

Json = dict[str, Any]

MOST_LISTED = 10


def paragraphs(first: RenderableType, *others: RenderableType | None) -> Group:
    parts = [first, *(piece for part in others if part for piece in ("", part))]
    return Group(*(printable(part) if isinstance(part, str) else part for part in parts))


def facts(named: Mapping[str, str | None]) -> Table:
    grid = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    for name, fact in named.items():
        if fact:
            grid.add_row(name, printable(fact))
    return grid


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> Table:
    """The first `words` columns hold text, and the rest figures. An id stays whole, to be copied."""
    made = Table(box=None, pad_edge=False, header_style="dim")
    for at, heading in enumerate(headings):
        made.add_column(
            heading, justify="left" if at < words else "right", overflow="fold", no_wrap=heading == "Id"
        )
    for row in rows:
        made.add_row(*map(printable, row))
    return made


def shortened(rows: list[list[str]]) -> list[list[str]]:
    more = len(rows) - MOST_LISTED
    return rows if more <= 1 else [*rows[:MOST_LISTED], [f"and {more:,} more"]]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"


def with_range(share: float, bounds: Sequence[float] | None) -> str:
    return f"{share:.1%}" if bounds is None else f"{share:.1%} (between {bounds[0]:.1%} and {bounds[1]:.1%})"


def error_facts(metrics: Json, rows: str) -> dict[str, str | None]:
    baseline, auc, log_loss = metrics["baseline_error"], metrics["auc"], metrics["log_loss"]
    return {
        "Error": f"{with_range(metrics['error'], metrics['error_range'])} {rows}",
        "Baseline": baseline and f"{baseline:.1%} error, by always answering with the commonest class",
        "AUC": auc and f"{auc:.3f}, where guessing gets 0.5 and a perfect ranking 1",
        "Log loss": log_loss and f"{log_loss:.3f}, where lower means better probabilities",
    }


def classes(metrics: Json) -> Table:
    rows = [
        [str(found["label"]), f"{found['rows']:,}", f"{found['recall']:.1%}", f"{found['precision']:.1%}"]
        for found in sorted(metrics["by_class"], key=lambda found: -found["rows"])
    ]
    return table(["Class", "Rows", "Found (recall)", "Right when given (precision)"], shortened(rows))


def compared(model: str, error: float, other: str, other_error: float, comparison: Json) -> str:
    """Two errors on the same rows, and whether chance could explain the gap."""
    low, high = (f"{100 * end:+.1f}" for end in comparison["range"])
    verdict = comparison["verdict"]
    finding = "neither clearly better nor clearly worse" if verdict == "unclear" else verdict
    return (
        f"{model} is {finding} than {other}: {error:.1%} error against {other_error:.1%}, "
        f"a difference of {100 * comparison['difference']:+.1f} points (between {low} and {high})."
    )
