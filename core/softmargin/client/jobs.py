"""Training, and the jobs that do it."""

import time
from contextlib import suppress
from typing import Any

from softmargin.client.bodies import TableLike, file_name
from softmargin.client.connection import Connection, path_of
from softmargin.client.failures import check_job
from softmargin.client.record import Record, read_record
from softmargin.errors import SoftmarginError, UnavailableError
from softmargin.plain import plain
from softmargin.progress import ProgressDisplay

POLL_SECONDS = 0.25
OUTAGE_SECONDS = 60  # a job outlives a restart of the service, and so should its watcher


class JobRoutes(Connection):
    def train(
        self,
        table: TableLike = None,
        *,
        name: str,
        target: str,
        wait: bool = True,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Record:
        """Trains the next version of a model.

        Parameters
        ----------
        table : frame, array, list of dicts, path, bytes or open file
            The rows with their labels. Leave it out to train on `dataset=ID`.
        name, target : str
            The model's name, and the column of labels.
        wait : bool
            Whether to wait for the job to end. An interrupt during the wait cancels the job.
        idempotency_key : str, optional
            A retry with the same key returns the same job.
        **fields
            Any other field of `POST /train`, such as `algorithm`, `params`, `ignore` or `seed`.

        Returns
        -------
        Record
            The job. Once it has succeeded, its `model` is a reference such as "churn@1".
        """
        return self._start_job(
            "/train", table, fields | {"name": name, "target": target}, wait, idempotency_key
        )

    def _start_job(
        self, path: str, table: TableLike, fields: dict[str, Any], wait: bool, idempotency_key: str | None
    ) -> Record:
        fields = {"dataset_name": file_name(table), **fields}
        headers = {"idempotency-key": idempotency_key} if idempotency_key else {}
        if table is None:
            given = {field: value for field, value in fields.items() if value is not None}
            job = self._call("POST", path, json=plain(given), headers=headers)
        else:
            job = read_record(self._upload(path, table, fields, headers).content)
        return self.wait(job, cancel_on_interrupt=True) if wait else job

    def wait(self, job: Record | str, *, cancel_on_interrupt: bool = False) -> Record:
        """Waits for a job, or the job with that id, and returns it once it has succeeded.

        Raises `UnfinishedJobError` if it fails, and `JobCancelledError` if it is cancelled.
        """
        current = self.job(job) if isinstance(job, str) else job
        try:
            with ProgressDisplay(f"Job {current.id}", self.verbose) as progress:
                while current.state in ("queued", "running"):
                    progress.show(current.progress if current.state == "running" else None, current.stage)
                    current = self._poll(current.id)
        except KeyboardInterrupt:
            if cancel_on_interrupt:
                with suppress(SoftmarginError):  # the job may have just ended
                    self.cancel(current.id)
            raise
        return check_job(current)

    def jobs(self, *, state: str | None = None, name: str | None = None) -> list[Record]:
        """Every job, or those in a state or for a model's name, the newest first."""
        return self._get_all("/jobs", state=state, name=name)

    def job(self, id: str) -> Record:
        """A job as it stands: its `state`, `progress`, `stage`, `model`, `error` and `warnings`."""
        return self._get(path_of("jobs", id))

    def cancel(self, id: str) -> Record:
        """Cancels a job that is queued or running."""
        return self._call("POST", path_of("jobs", id, "cancel"), timeout=10)

    def delete_job(self, id: str) -> None:
        """Deletes a job that has ended. Its model and its dataset remain."""
        self._send("DELETE", path_of("jobs", id))

    def _poll(self, id: str) -> Record:
        deadline = time.monotonic() + OUTAGE_SECONDS
        while True:
            try:
                return self._get(path_of("jobs", id), wait=POLL_SECONDS)
            except UnavailableError as error:
                if time.monotonic() > deadline:
                    raise UnavailableError(f"Lost sight of job {id}, which may go on. {error}") from error
                time.sleep(POLL_SECONDS)
