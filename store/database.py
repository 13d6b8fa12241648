"""Connections and transactions, set up so that Postgres and SQLite give the same guarantees."""

import logging
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Table, exc, func, select
from sqlalchemy.dialects import postgresql, sqlite

from store.errors import DatabaseUnavailableError
from store.postgres import Postgres
from store.sqlite import Sqlite

_ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # or errors would carry training rows into the logs
    "max_overflow": 15,
    "pool_timeout": 5,
}
_UNAVAILABLE = "The database is unavailable. Try again shortly."
_QUIET_SECONDS = 10  # between two log lines on one fault

logger = logging.getLogger(__name__)


class Database:
    """A pool of connections that threads may share. It connects at first use."""

    def __init__(self, url: str) -> None:
        kind: type[Sqlite | Postgres] = Sqlite if url.startswith("sqlite") else Postgres
        self._backend = kind(url, **_ENGINE_OPTIONS)
        self._logged_at: dict[str, float] = {}

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one snapshot, so that a concurrent delete cannot tear a value."""
        return self._transaction(writing=False)

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that commits at the end of the block."""
        return self._transaction(writing=True)

    @contextmanager
    def delete(self) -> Iterator[Connection]:
        """A `write` that works on a full disk, and after which the space is given back."""
        self._backend.before_deleting()
        with self.write() as connection:
            yield connection
        with suppress(DatabaseUnavailableError), self._explaining_outage():  # the deletion itself stands
            self._backend.after_deleting()

    def ping(self) -> None:
        with self.read() as connection:
            connection.execute(select(1))

    def is_writable(self) -> bool:
        """False also if the database answers, but is read-only or full."""
        with suppress(DatabaseUnavailableError), self.read() as connection:
            self._backend.require_writable(connection)
            return True
        return False

    def maintain(self) -> None:
        """Cheap enough to call every second."""
        self._backend.maintain()

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[Connection]:
        with self._explaining_outage(), self._backend.engine.connect() as connection:
            self._backend.begin(connection, writing=writing)
            yield connection
            connection.commit()

    @contextmanager
    def _explaining_outage(self) -> Iterator[None]:
        try:
            yield
        except DatabaseUnavailableError as error:
            self._log(str(error), error)
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if isinstance(error, exc.OperationalError | exc.TimeoutError) or error.connection_invalidated:
                message = self._backend.explain(getattr(error, "orig", None)) or _UNAVAILABLE
                self._log(message, error)
                raise DatabaseUnavailableError(message) from error
            raise

    def _log(self, message: str, error: Exception) -> None:
        now = time.monotonic()
        if message not in self._logged_at or now - self._logged_at[message] > _QUIET_SECONDS:
            self._logged_at[message] = now
            logger.warning(message, extra={"reason": driver_reason(error)})


def driver_reason(error: BaseException) -> str:
    """The first line of the driver's message. Later ones may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def lock(connection: Connection, name: str) -> None:
    """Waits for, and holds until the transaction ends, a named lock. On SQLite a writer is already alone."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"softmargin {name}".encode()))))


def upsert(connection: Connection, table: Table, **values: Any) -> None:
    """Inserts a row, or updates the one with the same primary key."""
    insert: Any = postgresql.insert if connection.dialect.name == "postgresql" else sqlite.insert
    statement = insert(table).values(values)
    connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=values))
