"""Waiting for a training job."""

import time

from app.cli.client import Client, Json, path_of
from app.cli.failures import CommandError, ExitCode
from app.cli.terminal import messages, progress_bar, say

POLL_SECONDS = 0.25
OUTAGE_SECONDS = 60  # a job outlives a restart of the service, and so should its watcher


def follow_job(client: Client, job: Json) -> Json:
    """The job once it has succeeded. Ctrl-C cancels it."""
    try:
        job = _watch(client, job)
    except KeyboardInterrupt:
        _cancel(client, job["id"])
        raise
    if job["state"] == "cancelled":
        raise CommandError(f"Job {job['id']} was cancelled.", ExitCode.FAILED)
    if job["state"] == "failed":
        raise CommandError(f"Job {job['id']} failed. {job['error']}", ExitCode.FAILED)
    return job


def _watch(client: Client, job: Json) -> Json:
    stage = None
    with progress_bar() as show:
        while job["state"] in ("queued", "running"):
            show(job["stage"], job["progress"] if job["state"] == "running" else None)
            if job["stage"] != stage and not messages.is_terminal:  # a log gets a line for each stage
                say(f"Job {job['id']}: {job['stage']}")
            stage = job["stage"]
            job = _poll(client, job["id"])
    return job


def _poll(client: Client, job_id: str) -> Json:
    deadline = time.monotonic() + OUTAGE_SECONDS
    while True:
        try:
            return client.get(path_of("jobs", job_id), wait=POLL_SECONDS)
        except CommandError as error:
            if error.code != ExitCode.UNAVAILABLE or time.monotonic() > deadline:
                raise CommandError(
                    f"Lost sight of job {job_id}, which may go on. {error}", error.code
                ) from error
            time.sleep(POLL_SECONDS)


def _cancel(client: Client, job_id: str) -> None:
    try:
        client.send("POST", path_of("jobs", job_id, "cancel"), timeout=10)
    except CommandError as error:
        say(f"Job {job_id} was not cancelled. {error}")
    else:
        say(f"Job {job_id} is cancelled.")
