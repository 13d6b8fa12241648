"""Writing to the terminal. Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

# Control characters start escape sequences, and the rest reverse the direction of the text that follows.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# Column names and labels are anybody's text, so Rich may read nothing into a string.
output = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


def printable(text: str) -> str:
    """The text with whatever a terminal would obey spelled out, as in `\\x1b`."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    messages.print(printable(message), soft_wrap=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        messages.print(Text.assemble(("Warning: ", "yellow"), printable(warning)), soft_wrap=True)


def write_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None), flush=True)


def write_result(value: Any, as_json: bool, view: Callable[[Any], RenderableType]) -> None:
    if as_json:
        write_json(value)
    else:
        output.print(view(value))


def write_csv(content: bytes) -> None:
    """A file or a pipe gets the bytes as they are."""
    sys.stdout.buffer.write(printable(content.decode()).encode() if sys.stdout.isatty() else content)
    sys.stdout.flush()


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    """Yields `show(stage, share done)`; a share of None is unknown. Only a terminal gets the bar."""
    stage_column = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), stage_column
    with Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(stage: str, share: float | None) -> None:
            bar.tasks[0].total = None if share is None else 1  # `update` cannot make a total unknown again
            bar.update(task, description=printable(stage), completed=share)

        yield show
