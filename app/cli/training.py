"""The commands that train: `train`, `retrain`, `jobs`, `cancel` and `datasets`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli import options, terminal
from app.cli.connection import connect
from app.cli.training_options import Training
from app.cli.views import lists
from app.cli.views.summary import model_summary
from softmargin.errors import SoftmarginError

if TYPE_CHECKING:
    from softmargin import Client
    from softmargin.client.record import Record

Detach = Annotated[bool, typer.Option("--detach", help="Print the job's id, and do not wait.")]
State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


def train(
    file: Annotated[typer.FileBinaryRead | None, typer.Argument(help=options.FORMATS)] = None,
    *,
    name: Annotated[str, typer.Option(help="The model's name. Each training adds a version to it.")],
    target: Annotated[str, typer.Option(help="The column of labels.")],
    training: Training,
    reading: options.Reading,
    detach: Detach = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Train a model on a table, and describe it. Ctrl-C cancels the job."""
    if (file is None) == ("dataset" not in training):
        raise typer.BadParameter("Give either a file or --dataset.", param_hint="FILE")
    with connect(url) as client:
        job = client.train(file, name=name, target=target, wait=False, **training, **reading)
        _follow(client, job, detach, as_json)


def retrain(
    model: options.Model,
    file: Annotated[
        typer.FileBinaryRead | None, typer.Argument(help="A newer table. By default the model's own.")
    ] = None,
    *,
    name: Annotated[str | None, typer.Option(help="Save the result under another name.")] = None,
    training: Training,
    reading: options.Reading,
    detach: Detach = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Train the next version with the reviews. Options replace those that the model was trained with."""
    with connect(url) as client:
        job = client.retrain(model, file, name=name, wait=False, **training, **reading)
        _follow(client, job, detach, as_json)


def jobs(
    job: Annotated[str | None, typer.Argument(help="A job's id, to show only that one.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the job, and describe its model.")] = False,
    state: Annotated[State | None, typer.Option(help="Only jobs in this state.")] = None,
    name: Annotated[str | None, typer.Option(help="Only this model's jobs.")] = None,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """List the training jobs, the newest first, or wait for one."""
    if wait and not job:
        raise typer.BadParameter("Name the job to wait for.", param_hint="--wait")
    with connect(url) as client:
        if not job:
            terminal.write_result(client.jobs(state=state, name=name), as_json, lists.jobs)
            return
        found = client.wait(job) if wait else client.job(job)
        terminal.warn(found.warnings)
        if wait:
            terminal.write_result(client.model(found.model), as_json, model_summary)
        else:
            terminal.write_result(found, as_json, lambda one: lists.jobs([one]))


def cancel(
    job: Annotated[str, typer.Argument(help="Its id, from `train --detach` or `jobs`.")],
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Cancel a job that is queued or running."""
    with connect(url) as client:
        terminal.write_result(client.cancel(job), as_json, "Job {id} is cancelled.".format_map)


def datasets(
    delete: Annotated[
        str | None, typer.Option(metavar="ID", help="Delete this table and its reviews. Its models remain.")
    ] = None,
    yes: options.Yes = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """List the stored tables, the newest first, or delete one."""
    with connect(url) as client:
        if delete is None:
            terminal.write_result(client.datasets(), as_json, lists.datasets)
            return
        found = client.dataset(delete)
        terminal.confirm(f"Delete {found.name or found.id} ({found.rows:,} rows) and its reviews?", yes)
        client.delete_dataset(delete)
    terminal.write_result({"deleted": delete}, as_json, "Dataset {deleted} is deleted.".format_map)


def _follow(client: "Client", queued: "Record", detach: bool, as_json: bool) -> None:
    terminal.warn(queued.warnings)  # now, while the job can still be cancelled
    if detach:
        terminal.write_result(queued, as_json, lambda job: job.id)
        return
    try:
        job = client.wait(queued)
    except KeyboardInterrupt:
        terminal.say(_cancel(client, queued.id))
        raise
    terminal.warn(warning for warning in job.warnings if warning not in queued.warnings)
    terminal.write_result(client.model(job.model), as_json, model_summary)


def _cancel(client: "Client", job_id: str) -> str:
    try:
        client.cancel(job_id)
    except SoftmarginError as error:
        return f"Job {job_id} was not cancelled. {error}"
    return f"Job {job_id} is cancelled."
