"""The commands that list, copy and delete models."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli import options, terminal
from app.cli.connection import connect
from app.cli.failures import CommandError, ExitCode
from app.cli.views import lists
from app.cli.views.summary import model_summary


def models(
    model: Annotated[str | None, typer.Argument(help="NAME, NAME@VERSION or NAME@ALIAS.")] = None,
    versions: Annotated[bool, typer.Option("--versions", help="List the model's versions.")] = False,
    promotions: Annotated[bool, typer.Option("--promotions", help="List the moves of its aliases.")] = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """List the models, each by the version that it serves, or describe one."""
    if (versions or promotions) and not model:
        raise typer.BadParameter("Name the model.", param_hint="--versions" if versions else "--promotions")
    with connect(url) as client:
        if not model:
            terminal.write_result(client.models(), as_json, lists.models)
        elif versions:
            terminal.write_result(client.versions(model.partition("@")[0]), as_json, lists.versions)
        elif promotions:
            terminal.write_result(client.promotions(model.partition("@")[0]), as_json, lists.promotions)
        else:
            described = client.model(model)
            terminal.warn(described.warnings)
            terminal.write_result(described, as_json, model_summary)


def export_model(
    model: options.Model,
    file: Annotated[Path, typer.Argument(help="Such as churn.safetensors; - for standard output.")],
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Save a model as one file, for `import`, `predict` or `softmargin.load`."""
    with connect(url) as client:
        found = client.model(model)
        content = client.export_model(found.model)
    if found.holds_training_rows:
        terminal.warn([f"{found.model} holds rows of its training table, and so does the file."])
    if str(file) == "-":
        sys.stdout.buffer.write(content)
        return
    try:
        file.write_bytes(content)
    except OSError as error:
        raise CommandError(f"{file} cannot be written: {error.strerror}.", ExitCode.USAGE) from error
    terminal.say(f"Saved {found.model} as {file}.")


def import_model(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="From `export`, or from `Classifier.save`.")],
    name: Annotated[str, typer.Option(help="The file becomes this model's next version.")],
    force: options.Force = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Add a model's file to the service."""
    with connect(url) as client:
        added = client.import_model(file, name=name, force=force)
    terminal.warn(added.warnings)
    terminal.write_result(added, as_json, "Imported as {model}.".format_map)


def delete(
    model: Annotated[str, typer.Argument(help="NAME@VERSION, or NAME with --all or --alias.")],
    every_version: Annotated[bool, typer.Option("--all", help="Delete every version of NAME.")] = False,
    alias: Annotated[str | None, typer.Option(help="Delete only this alias, and no version.")] = None,
    yes: options.Yes = False,
    force: options.Force = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Delete a version, all of a model's versions, or an alias. It asks first only on a terminal."""
    name, _, version = model.partition("@")
    if [version.isdecimal(), every_version, alias is not None].count(True) != 1 or version[:1].isalpha():
        raise typer.BadParameter(
            f"Give one of {name}@VERSION (a number), {name} --all and {name} --alias ALIAS.",
            param_hint="MODEL",
        )
    if every_version and not (yes or sys.stdin.isatty()):
        raise typer.BadParameter("With no terminal to ask on, it needs --yes too.", param_hint="--all")
    deleted = model if alias is None else f"{name}@{alias}"
    with connect(url) as client:
        client.model(deleted)  # no one is asked about what is not there
        if alias is None:
            terminal.confirm(f"Delete {'every version of ' * every_version}{model} for good?", yes)
            client.delete_model(model, all=every_version)
        else:
            if alias == "production":
                terminal.warn([f"Without this alias, the bare name {name} serves its newest version."])
            terminal.confirm(f"Delete the alias {deleted}?", yes)
            client.delete_alias(name, alias, force=force)
    terminal.write_result({"deleted": deleted}, as_json, "{deleted} is deleted.".format_map)
