"""The commands that choose which version is served."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import options, terminal
from app.cli.connection import connect
from app.cli.failures import CommandError, ExitCode
from app.cli.views import reports

if TYPE_CHECKING:
    from softmargin import Client
    from softmargin.client.record import Record

Alias = Annotated[str, typer.Option(help="The alias to move.")]


def promote(
    model: Annotated[str, typer.Argument(help="NAME@VERSION, or NAME@ALIAS for the version it points at.")],
    *,
    alias: Alias = "production",
    if_better: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(
            metavar="FILE",
            help="Only if it clearly beats the alias's version on this labelled table. Else exit with 6.",
        ),
    ] = None,
    force: options.Force = False,
    reading: options.Reading,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Point an alias at a version. A model's bare name means its `production` alias."""
    if "@" not in model:
        raise typer.BadParameter("Name the version, as in NAME@2.", param_hint="MODEL")
    with connect(url) as client:
        if if_better is not None:
            candidate = client.model(model)
            model = candidate.model  # the version that is judged, even if its alias moves meanwhile
            if alias not in candidate.aliases:
                rival = _rival(client, candidate, alias)
                _require_better(client.evaluate(model, if_better, against=rival, **reading), as_json)
        _report(client.promote(model, alias, force=force), as_json)


def rollback(
    name: Annotated[str, typer.Argument(help="The model's name, or NAME@ALIAS.")],
    alias: Alias = "production",
    force: options.Force = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Undo an alias's last move. A second rollback undoes the first."""
    name, _, named_alias = name.partition("@")
    with connect(url) as client:
        _report(client.rollback(name, named_alias or alias, force=force), as_json)


def _rival(client: "Client", candidate: "Record", alias: str) -> str | None:
    """The alias's version. A new alias must beat `production`, or else the newest other version."""
    others = [other for other in client.versions(candidate.name) if other.version != candidate.version]
    holders = (other for held in (alias, "production") for other in others if held in other.aliases)
    return next((other.model for other in (*holders, *others)), None)


def _require_better(evaluation: "Record", as_json: bool) -> None:
    terminal.warn(evaluation.warnings)
    if evaluation.comparison is None:
        terminal.say(f"{evaluation.model} is the only version, so it has none to beat.")
        return
    verdict = reports.verdict(evaluation)
    if evaluation.comparison.verdict != "better":
        if as_json:
            terminal.write_json(evaluation)
        raise CommandError(f"{verdict} It is not promoted.", ExitCode.CHECK_FAILED)
    terminal.say(verdict)


def _report(move: "Record", as_json: bool) -> None:
    terminal.warn(move.warnings)
    if move.previous not in (None, move.version):
        terminal.say(f"{move.name}@{move.alias} was {move.name}@{move.previous}.")
    terminal.write_result(move, as_json, "{name}@{alias} is now {model}.".format_map)
