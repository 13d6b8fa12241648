"""The `predict` command."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import options, terminal
from app.cli.connection import connect
from app.cli.failures import CommandError, ExitCode


def predict(
    model: Annotated[
        str,
        typer.Argument(help="NAME, NAME@VERSION or NAME@ALIAS; or FILE.safetensors, which needs no service."),
    ],
    file: options.TableFile,
    *,
    pass_through: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Copy it into the output. Repeatable.")
    ] = None,
    threshold: options.Threshold = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add each column's part in the answer.")] = False,
    scores: Annotated[bool, typer.Option("--scores", help="Add the ensemble's votes.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="On any warning, print no answers and exit with 6.")
    ] = False,
    reading: options.Reading,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Print a label and probabilities for each row of a table, as CSV."""
    asked = {
        "scores": scores,
        "explain": explain,
        "ids": as_json,
        "pass_through": pass_through,
        "threshold": options.threshold_field(threshold),
    }
    fields = reading | {name: value for name, value in asked.items() if value}
    if model.endswith(".safetensors"):
        from app.cli.offline import predict_offline

        answer = predict_offline(Path(model), file, fields, as_csv=not as_json)
    else:
        with connect(url) as client:
            answer = (client.predict if as_json else client.predict_csv)(model, file, **fields)

    terminal.warn(answer.warnings)
    if strict and answer.warnings:
        raise CommandError(f"{answer.model} gave a warning, and --strict allows none.", ExitCode.CHECK_FAILED)
    terminal.say(f"Scored by {answer.model}.")
    if as_json:
        terminal.write_json(answer)
    else:
        terminal.write_csv(answer.csv)
