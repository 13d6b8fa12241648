"""Which worker processes are alive, with their kernels compiled.

A process's id is a path, HOST/WORKER/PID/, so that a prefix names a host, a worker or one process.
"""

from sqlalchemy import delete, func, select

from store.columns import Now
from store.database import Database, upsert
from store.schema import workers


def check_in(database: Database, process: str, lease_seconds: float) -> None:
    with database.write() as connection:
        upsert(connection, workers, id=process, lease_until=Now() + lease_seconds)
        lapsed = select(workers.c.id).where(workers.c.lease_until < Now()).with_for_update(skip_locked=True)
        connection.execute(delete(workers).where(workers.c.id.in_(lapsed)))


def count_workers(database: Database, prefix: str = "") -> int:
    alive = (workers.c.lease_until > Now()) & workers.c.id.startswith(prefix, autoescape=True)
    with database.read() as connection:
        return connection.execute(select(func.count()).where(alive)).scalar_one()
