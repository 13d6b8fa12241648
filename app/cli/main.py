"""The `softmargin` command. Each subcommand imports what it needs when it runs, so that --help is quick."""

from collections.abc import Callable

import typer

from app.cli import models, service, training
from app.cli.failures import CommandError, ExitCode
from softmargin.errors import SoftmarginError

cli = typer.Typer(
    help="Trains and serves classifiers on tables whose labels are partly wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
PANELS: dict[str, dict[str, Callable[..., None]]] = {
    "Run the service": {
        "serve": service.serve,
        "worker": service.worker,
        "migrate": service.migrate,
        "compile": service.compile_kernels,
    },
    "Use a running service": {
        "train": training.train,
        "predict": models.predict,
        "suspects": models.suspects,
        "models": models.models,
        "promote": models.promote,
    },
}
for panel, commands in PANELS.items():
    for name, command in commands.items():
        cli.command(name, rich_help_panel=panel)(command)


def main() -> None:
    try:
        cli()
    except SoftmarginError as error:
        from app.cli.terminal import say

        say(f"Error: {error}")
        raise SystemExit(error.code if isinstance(error, CommandError) else ExitCode.FAILED) from error
