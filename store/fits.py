"""A batch of fits that a job's own worker, the owner, shares with idle workers.

Another worker gets one try at a fit. If it fails or is lost, only the owner may take the fit, so a fit that
kills its process counts against its job and cannot bring down one worker after another.
"""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import ColumnElement, ScalarSelect, delete, exists, insert, select, update

from store.chunks import read_chunks, write_chunks
from store.claims import Claim, hold_claim
from store.columns import Now
from store.database import Database
from store.schema import fits, jobs, result_chunks

_QUEUED = fits.c.state == "queued"
_LAPSED = (fits.c.state == "running") & (fits.c.lease_until < Now())
_JOBS_WAIT = exists().where(jobs.c.state == "queued")


@dataclass(frozen=True)
class Fit:
    id: str
    task: bytes


def offer_batch(database: Database, claim: Claim, tasks: list[bytes]) -> str:
    """Offers the tasks, in place of the job's last batch. Returns the batch's id."""
    batch = uuid4().hex
    rows = [
        {"id": f"{batch}.{position}", "job": claim.job, "batch": batch, "position": position, "task": task}
        for position, task in enumerate(tasks)
    ]
    with database.write() as connection:
        if hold_claim(connection, claim):
            connection.execute(delete(fits).where(fits.c.job == claim.job))
            connection.execute(insert(fits), rows)
    return batch


def withdraw_fit(database: Database, batch: str) -> int | None:
    """Takes a fit that no other worker has, for the owner to run. Returns its position in the batch."""
    free = _first((fits.c.batch == batch) & (_QUEUED | _LAPSED))
    with database.write() as connection:
        return connection.scalar(delete(fits).where(fits.c.id == free).returning(fits.c.position))


def collect_results(database: Database, batch: str, positions: list[int]) -> dict[int, bytes]:
    """The results that other workers have delivered for these positions."""
    done = select(fits.c.position, fits.c.id).where(fits.c.batch == batch, fits.c.state == "done")
    with database.read() as connection:
        rows = connection.execute(done.where(fits.c.position.in_(positions))).all()
        return {position: read_chunks(connection, result_chunks, fit_id) for position, fit_id in rows}


def find_job_with_fits(database: Database) -> str | None:
    """The oldest job with a fit on offer."""
    offering = select(jobs.c.id).where(jobs.c.id.in_(select(fits.c.job).where(_QUEUED)))
    with database.read() as connection:
        return connection.scalar(offering.order_by(jobs.c.serial).limit(1))


def claim_fit(database: Database, job_id: str, holder: str, lease_seconds: float) -> Fit | None:
    """Takes one of the job's fits for an idle worker, unless a whole job is waiting for a worker."""
    claim = (
        update(fits)
        .where(fits.c.id == _first((fits.c.job == job_id) & _QUEUED), ~_JOBS_WAIT)
        .values(state="running", holder=holder, lease_until=Now() + lease_seconds)
    )
    with database.write() as connection:
        row = connection.execute(claim.returning(fits.c.id, fits.c.task)).first()
    return None if row is None else Fit(*row)


def renew_fit(database: Database, fit: Fit, lease_seconds: float) -> bool:
    """False if the fit is no longer wanted."""
    renewal = update(fits).where(fits.c.id == fit.id).values(lease_until=Now() + lease_seconds)
    with database.write() as connection:
        return connection.execute(renewal).rowcount == 1


def finish_fit(database: Database, fit: Fit, result: bytes) -> None:
    finish = update(fits).where(fits.c.id == fit.id, fits.c.state == "running").values(state="done")
    with database.write() as connection:
        if connection.execute(finish).rowcount:
            write_chunks(connection, result_chunks, fit.id, result)


def _first(which: ColumnElement[bool]) -> ScalarSelect[str]:
    query = select(fits.c.id).where(which).order_by(fits.c.position).limit(1)
    return query.with_for_update(skip_locked=True).scalar_subquery()
