"""The `softmargin` command. What is slow to import waits until a subcommand runs, so --help is quick."""

from collections.abc import Callable
from typing import Annotated

import typer

from app.cli import checking, models, predicting, promoting, reviewing, service, terminal, training
from app.cli.failures import CommandError, ExitCode
from app.cli.groups import with_groups
from softmargin.errors import SoftmarginError

cli = typer.Typer(
    help="Trains and serves classifiers on tables whose labels are partly wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
PANELS: dict[str, dict[str, Callable[..., None]]] = {
    "Train and predict": {
        "train": training.train,
        "predict": predicting.predict,
        "jobs": training.jobs,
        "cancel": training.cancel,
        "datasets": training.datasets,
    },
    "Mend the labels": {
        "suspects": reviewing.suspects,
        "queue": reviewing.queue,
        "review": reviewing.review,
        "reviews": reviewing.reviews,
        "retrain": training.retrain,
        "table": reviewing.table,
    },
    "Check a model": {
        "evaluate": checking.evaluate,
        "thresholds": checking.thresholds,
        "drift": checking.drift,
    },
    "Manage models": {
        "models": models.models,
        "promote": promoting.promote,
        "rollback": promoting.rollback,
        "export": models.export_model,
        "import": models.import_model,
        "delete": models.delete,
    },
    "Run the service": {
        "serve": service.serve,
        "worker": service.worker,
        "migrate": service.migrate,
        "compile": service.compile_kernels,
    },
}
for panel, commands in PANELS.items():
    for name, command in commands.items():
        cli.command(name, rich_help_panel=panel)(with_groups(command))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"softmargin {version('softmargin')}")
        raise typer.Exit


@cli.callback()
def _top_level(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        cli()
    except SoftmarginError as error:
        terminal.say(f"Error: {error}")
        raise SystemExit(error.code if isinstance(error, CommandError) else ExitCode.FAILED) from error
