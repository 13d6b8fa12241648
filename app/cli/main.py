"""The `softmargin` command. Each subcommand imports what it needs when it runs, so that --help is quick."""

import typer

from app.cli import service
from core.errors import SoftmarginError

cli = typer.Typer(
    help="Trains and serves classifiers on tables whose labels are partly wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for name, command in {
    "serve": service.serve,
    "worker": service.worker,
    "migrate": service.migrate,
    "compile": service.compile_kernels,
}.items():
    cli.command(name, rich_help_panel="Run the service")(command)


def main() -> None:
    try:
        cli()
    except SoftmarginError as error:
        raise SystemExit(f"Error: {error}") from error
