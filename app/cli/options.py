"""Arguments and options that several client commands share."""

import json
from typing import Annotated, Any, Literal

import typer

from app.cli.groups import Fields, Group

DEFAULT_URL = "http://127.0.0.1:8000"
FORMATS = "CSV, TSV, xlsx, Parquet, JSON or JSON Lines; - for standard input."

Url = Annotated[
    str,
    typer.Option(envvar="SOFTMARGIN_URL", help="The service. Its key is read from SOFTMARGIN_API_KEY."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Model = Annotated[str, typer.Argument(help="NAME, NAME@VERSION or NAME@ALIAS.")]
TableFile = Annotated[typer.FileBinaryRead, typer.Argument(help=FORMATS)]
Force = Annotated[
    bool, typer.Option("--force", help="Let the name or alias pass to another target, or other classes.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Threshold = Annotated[
    str | None,
    typer.Option(metavar="CLASS=PROBABILITY", help="Answer with that class from this probability up."),
]


def _option(help_text: str, *names: str) -> Any:
    panel = "Reading the file (found from its content unless given)"
    return typer.Option(*names, help=help_text, rich_help_panel=panel)


def _reading(
    header: Annotated[
        bool | None, _option("Whether a row names the columns.", "--header/--no-header")
    ] = None,
    encoding: Annotated[str | None, _option("Such as shift_jis.")] = None,
    sheet: Annotated[str | None, _option("A sheet's name, or its number from 1.")] = None,
    separator: Annotated[str | None, _option("One of , ; | a tab or a space.")] = None,
    decimal: Annotated[Literal[".", ","] | None, _option("The decimal mark.")] = None,
    day_first: Annotated[bool | None, _option("How to read 01/02/2024.", "--day-first/--month-first")] = None,
) -> Fields:
    return locals()


Reading = Annotated[Fields, Group(_reading)]


def threshold_field(pair: str | None) -> dict[str, float] | None:
    if pair is None:
        return None
    label, probability = split_pair(pair, "--threshold", "CLASS=PROBABILITY")
    try:
        return {label: float(probability)}
    except ValueError:
        raise typer.BadParameter(f"{probability!r} is no number.", param_hint="--threshold") from None


def split_pair(pair: str, option: str, form: str = "NAME=VALUE") -> tuple[str, str]:
    name, _, value = pair.rpartition("=")  # a label may hold the sign, as in >=50K
    if not name or not value:
        raise typer.BadParameter(f"{pair!r} is not of the form {form}.", param_hint=option)
    return name, value


def typed(text: str) -> Any:
    """A number, true, false or null if it is one, and else the text. The service checks the rest."""
    for parse in (json.loads, float):
        try:
            return parse(text)
        except ValueError:
            continue
    return text.strip()
