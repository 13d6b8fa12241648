"""A job in a worker's hands: claiming it, keeping it, ending it, and what happens when the worker is lost.

Each claim raises the job's token, and every later write must show that token. So a worker that was paused,
or cut off, while its job went to another can no longer change anything.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, delete, func, select, update

from store.columns import Now
from store.database import Database, lock
from store.jobs import end_job, move_job
from store.models import NewVersion, insert_version
from store.schema import fits, jobs, workers

MAX_CRASHES = 3

_LAPSED = (jobs.c.state == "running") & (jobs.c.lease_until < Now())


@dataclass(frozen=True)
class Claim:
    job: str
    token: int
    name: str
    dataset: str
    request: dict[str, Any]
    warnings: list[str]
    force: bool

    @property
    def held(self) -> ColumnElement[bool]:
        return (jobs.c.id == self.job) & (jobs.c.token == self.token) & (jobs.c.state == "running")


@dataclass(frozen=True)
class Backlog:
    queued_jobs: int
    queued_fits: int
    lapsed_jobs: int


@dataclass(frozen=True)
class Capacity:
    """Keeps one process of a worker for short jobs, by limiting the long ones to one fewer than it has."""

    worker: str  # the prefix of its processes' ids
    long_jobs: int

    @property
    def admits(self) -> ColumnElement[bool]:
        """A short job may pass a long one, but not one of its own name: versions keep their order."""
        other = jobs.alias()
        running = (other.c.state == "running") & other.c.holder.startswith(self.worker, autoescape=True)
        has_room = select(func.count()).where(running, ~other.c.short).scalar_subquery() < self.long_jobs
        busy = (
            select(other.c.name).where(running).group_by(other.c.name).having(func.count() >= self.long_jobs)
        )
        waiting = select(other.c.name).where(other.c.state == "queued", ~other.c.short)
        return jobs.c.name.not_in(busy) & (has_room | (jobs.c.short & jobs.c.name.not_in(waiting)))


def can_claim_job(database: Database, capacity: Capacity) -> bool:
    with database.read() as connection:
        return connection.scalar(_next_job(capacity)) is not None


def claim_job(
    database: Database, holder: str, lease_seconds: float, capacity: Capacity | None = None
) -> Claim | None:
    """Takes the job that has waited longest, if there is one."""
    claim = (
        update(jobs)
        .where(jobs.c.serial == _next_job(capacity).with_for_update(skip_locked=True).scalar_subquery())
        .values(state="running", stage="loading", started_at=Now())
        .values(token=jobs.c.token + 1, holder=holder, lease_until=Now() + lease_seconds)
        .returning(*jobs.c["id", "token", "name", "dataset", "request", "warnings", "force"])
    )
    with database.write() as connection:
        if capacity:
            lock(connection, capacity.worker)
        row = connection.execute(claim).first()
    return None if row is None else Claim(*row)


def renew_claim(database: Database, claim: Claim, lease_seconds: float, progress: float, stage: str) -> bool:
    """False if the job was cancelled, or given to another worker."""
    renewal = update(jobs).values(lease_until=Now() + lease_seconds, progress=progress, stage=stage)
    with database.write() as connection:
        return connection.execute(renewal.where(claim.held)).rowcount == 1


def finish_job(database: Database, claim: Claim, new: NewVersion, warnings: list[str]) -> int | None:
    """Commits the model and the job's success together, if the claim still holds. Safe to repeat."""
    with database.write() as connection:
        if not hold_claim(connection, claim):
            return None
        origin = {"job": claim.job, "dataset": claim.dataset, "request": claim.request}
        version, added = insert_version(connection, claim.name, new, force=claim.force, **origin)
        end_job(connection, claim.held, "succeeded", version=version, progress=1.0, warnings=warnings + added)
        return version


def fail_job(database: Database, claim: Claim, error: str, *, refused: bool, conflict: bool = False) -> None:
    with database.write() as connection:
        end_job(connection, claim.held, "failed", error=error, refused=refused, conflict=conflict)


def hold_claim(connection: Connection, claim: Claim) -> bool:
    """Whether the claim holds; if so, it will until the transaction ends."""
    return connection.scalar(select(jobs.c.id).where(claim.held).with_for_update()) is not None


def release_work(database: Database, prefix: str, *, crash: str | None = None) -> list[str]:
    """Frees what some worker processes held, now that they are known to be gone. Returns the jobs' ids."""
    theirs = (jobs.c.state == "running") & jobs.c.holder.startswith(prefix, autoescape=True)
    with database.write() as connection:
        released = _requeue(connection, theirs, crash)
        connection.execute(
            update(fits).where(fits.c.holder.startswith(prefix, autoescape=True)).values(lease_until=0)
        )
        connection.execute(delete(workers).where(workers.c.id.startswith(prefix, autoescape=True)))
    return released


def requeue_lapsed(database: Database) -> list[str]:
    """Frees the jobs whose workers have stopped renewing their leases. Returns the jobs' ids."""
    with database.write() as connection:
        return _requeue(connection, _LAPSED, "the worker stopped answering")


def read_backlog(database: Database) -> Backlog:
    conditions = (jobs.c.state == "queued", fits.c.state == "queued", _LAPSED)
    counts = select(*(select(func.count()).where(condition).scalar_subquery() for condition in conditions))
    with database.read() as connection:
        return Backlog(*connection.execute(counts).one())


@cache
def _next_job(capacity: Capacity | None) -> Select:
    queued = select(jobs.c.serial).where(jobs.c.state == "queued").order_by(jobs.c.serial).limit(1)
    return queued if capacity is None else queued.where(capacity.admits)


def _requeue(connection: Connection, which: ColumnElement[bool], crash: str | None) -> list[str]:
    rows = connection.execute(
        select(jobs.c.id, jobs.c.crashes).where(which).with_for_update(skip_locked=True)
    ).all()
    for job_id, earlier in rows:
        job, crashes = jobs.c.id == job_id, earlier + (crash is not None)
        if crashes < MAX_CRASHES:
            move_job(connection, job, state="queued", stage="queued", progress=0.0, crashes=crashes)
        else:
            error = (
                f"The job lost its worker {crashes} times; the last time, {crash}. The usual cause is too "
                "little memory: give the workers more, lower SOFTMARGIN_THREADS, or train on fewer rows."
            )
            end_job(connection, job, "failed", error=error, crashes=crashes)
    return [row.id for row in rows]
