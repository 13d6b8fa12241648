"""The commands that run the service."""

import os
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from softmargin.errors import InvalidInputError, SoftmarginError

if TYPE_CHECKING:
    from app.settings import ApiSettings

DataDir = Annotated[
    Path | None,
    typer.Option(help="Where data is kept when no database is configured.", show_default="./softmargin-data"),
]


def serve(
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs SOFTMARGIN_API_KEYS.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    data_dir: DataDir = None,
    processes: Annotated[int, typer.Option(min=1, help="API processes; each can use one core.")] = 1,
) -> None:
    """Serve the API. With no broker configured, run a worker too."""
    settings = _configure(data_dir=data_dir)
    from app.server import launch

    launch.serve(settings, host, port, processes)


def worker(
    concurrency: Annotated[int | None, typer.Option(min=1, help="Jobs at once.", show_default="1")] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Only check that a worker on this host is ready; exit with 1 if not."),
    ] = False,
) -> None:
    """Run training jobs from the queue."""
    settings = _configure(concurrency=concurrency)
    if settings.embedded:
        raise InvalidInputError(
            "A worker needs the API's SOFTMARGIN_DATABASE_URL and SOFTMARGIN_BROKER_URL. "
            "Without them, `softmargin serve` runs a worker of its own."
        )
    if check:
        _check_worker(settings)
        return
    from worker.celery_worker import new_worker_id, run_worker
    from worker.runtime import prepare_environment
    from worker.start import check_broker, prepare_database

    prepare_database(settings)
    check_broker(settings)
    prepare_environment(settings)
    run_worker(settings, new_worker_id())


def migrate(data_dir: DataDir = None) -> None:
    """Bring the database up to date. `serve` and `worker` do so too."""
    from worker.start import prepare_database

    prepare_database(_configure(data_dir=data_dir))
    typer.echo("The database is up to date.")


def compile_kernels() -> None:
    """Compile the numerical code now, so that the first start is quick."""
    from worker.runtime import prepare_environment

    prepare_environment(_configure())
    from softmargin.warm_up import warm_training

    warm_training()


def _check_worker(settings: "ApiSettings") -> None:
    from store.database import Database
    from store.workers import count_workers

    if not count_workers(Database(settings.database), f"{socket.gethostname()}/"):
        raise SoftmarginError("No worker on this host is ready.")


def _configure(**options: object) -> "ApiSettings":
    """Reads the settings and sets up logging. Options go into the environment, for child processes."""
    from pydantic import ValidationError

    from app.settings import ApiSettings
    from worker.logs import configure_logging

    os.environ.update({f"SOFTMARGIN_{name.upper()}": str(value) for name, value in options.items() if value})
    try:
        settings = ApiSettings()
    except ValidationError as error:
        problem = error.errors()[0]
        variable = f"SOFTMARGIN_{'_'.join(map(str, problem['loc'])).upper()}: " if problem["loc"] else ""
        raise InvalidInputError(variable + problem["msg"].removeprefix("Value error, ")) from error
    configure_logging(settings)
    return settings
