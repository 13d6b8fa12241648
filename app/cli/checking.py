"""The commands that judge a model: `evaluate`, `thresholds` and `drift`."""

from typing import Annotated

import typer

from app.cli import options, terminal
from app.cli.connection import connect
from app.cli.failures import ExitCode
from app.cli.views import reports


def evaluate(
    model: options.Model,
    file: options.TableFile,
    *,
    against: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Compare with this model, on the same rows.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The labels, if not named as in training.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Rows that share its value count as one, in ranges.")
    ] = None,
    threshold: options.Threshold = None,
    reading: options.Reading,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Measure a model on labelled rows that it was not trained on."""
    fields = reading | {"against": against, "target": target, "group": group}
    with connect(url) as client:
        found = client.evaluate(model, file, threshold=options.threshold_field(threshold), **fields)
    terminal.warn(found.warnings)
    terminal.write_result(found, as_json, reports.evaluation)


def thresholds(
    model: options.Model,
    label: Annotated[str | None, typer.Option(help="A class. With two, by default the rarer.")] = None,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Show what each --threshold for a class would find and miss."""
    with connect(url) as client:
        terminal.write_result(client.thresholds(model, label), as_json, reports.thresholds)


def drift(
    model: options.Model,
    file: Annotated[
        typer.FileBinaryRead | None,
        typer.Argument(help="A table, which needs no labels. By default the rows that were served."),
    ] = None,
    *,
    hours: Annotated[
        int | None, typer.Option(min=1, help="How far back to take served rows.", show_default="24")
    ] = None,
    reading: options.Reading,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Check whether new rows are still like the training rows. Exits with 6 if they are not."""
    if file is not None and hours:
        raise typer.BadParameter("It is for served rows, so leave it or FILE out.", param_hint="--hours")
    with connect(url) as client:
        found = client.drift(model, hours=hours) if file is None else client.drift(model, file, **reading)
    terminal.warn(found.warnings)
    terminal.write_result(found, as_json, reports.drift)
    if found.drifted:
        raise typer.Exit(ExitCode.CHECK_FAILED)
