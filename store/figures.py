"""What operators want to know about jobs. It comes from the rows, so every replica reports the same."""

from dataclasses import dataclass
from typing import get_args

from sqlalchemy import ColumnElement, Connection, Double, func, select, type_coerce, union_all

from store.columns import Now
from store.database import Database
from store.jobs import State
from store.schema import deleted_jobs, jobs
from store.workers import count_workers

_BUCKETS = (0.25, 1.0, 5.0, 15.0, 60.0, 300.0, 1800.0)
_EVERY_JOB = union_all(select(deleted_jobs), select(*jobs.c[*deleted_jobs.c.keys()])).subquery()


@dataclass(frozen=True)
class Durations:
    buckets: list[tuple[str, float]]  # Prometheus's form: upper bounds up to "+Inf", with cumulative counts
    total_seconds: float


@dataclass(frozen=True)
class JobFigures:
    states: dict[str, int]
    crashes: int
    workers: int
    oldest_queued_seconds: float
    waits: Durations  # of ended jobs, from submission to the last start
    runs: Durations  # and from then to the end


def read_job_figures(database: Database) -> JobFigures:
    workers = count_workers(database)
    with database.read() as connection:
        counts = connection.execute(select(jobs.c.state, func.count()).group_by(jobs.c.state))
        oldest = select(Now() - func.min(type_coerce(jobs.c.created_at, Double))).where(
            jobs.c.state == "queued"
        )
        return JobFigures(
            states=dict.fromkeys(get_args(State), 0) | dict(counts.all()),
            crashes=connection.scalar(select(func.sum(_EVERY_JOB.c.crashes))) or 0,
            workers=workers,
            oldest_queued_seconds=connection.scalar(oldest) or 0.0,
            waits=_durations(connection, _EVERY_JOB.c.created_at, _EVERY_JOB.c.started_at),
            runs=_durations(connection, _EVERY_JOB.c.started_at, _EVERY_JOB.c.finished_at),
        )


def _durations(connection: Connection, start: ColumnElement, end: ColumnElement) -> Durations:
    seconds = type_coerce(end, Double) - type_coerce(start, Double)
    query = select(
        func.sum(seconds), *(func.count().filter(seconds <= bound) for bound in _BUCKETS), func.count()
    )
    ran = _EVERY_JOB.c.started_at.is_not(None) & _EVERY_JOB.c.finished_at.is_not(None)
    total, *counts = connection.execute(query.where(ran)).one()
    return Durations(list(zip([*map(str, _BUCKETS), "+Inf"], counts, strict=True)), total or 0.0)
