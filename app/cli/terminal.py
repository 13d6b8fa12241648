"""Writing to the terminal. Results go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

import typer
from rich.console import Console, RenderableType
from rich.text import Text

from app.cli.advice import in_command_words
from softmargin.plain import plain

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


def confirm(question: str, already: bool) -> None:
    """Asks only a person. A script has no terminal, and goes on."""
    if not already and sys.stdin.isatty():
        typer.confirm(printable(question), abort=True, err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        text = printable(in_command_words(warning))
        messages.print(Text.assemble(("Warning: ", "yellow"), text), soft_wrap=True)


def write_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None, default=plain), flush=True)


def write_result(value: Any, as_json: bool, view: Callable[[Any], RenderableType]) -> None:
    if as_json:
        write_json(value)
    elif isinstance(shown := view(value), str):
        output.print(printable(shown), soft_wrap=True)
    else:
        output.print(shown)


def write_csv(content: bytes) -> None:
    """A file or a pipe gets the bytes as they are."""
    sys.stdout.buffer.write(printable(content.decode()).encode() if sys.stdout.isatty() else content)
    sys.stdout.flush()
