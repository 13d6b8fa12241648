"""Connections and transactions, set up so that Postgres and SQLite give the same guarantees."""

import selectors
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite

from softmargin.errors import SoftmarginError

_PATIENCE_SECONDS = 2
# Noticing within seconds that the server is gone; a URL's own parameters take precedence.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": str(_PATIENCE_SECONDS),
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "tcp_user_timeout": "5000",
}
_ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # or errors would carry training rows into the logs
    "max_overflow": 15,
    "pool_timeout": 5,
}


class DatabaseUnavailableError(SoftmarginError):
    """The database cannot be used at the moment; the same call may work later."""


class Database:
    """A pool of connections that threads may share. It connects at first use."""

    def __init__(self, url: str) -> None:
        parsed = make_url(url)
        self._is_sqlite = parsed.get_backend_name() == "sqlite"
        self._engine = _open_sqlite(parsed) if self._is_sqlite else _open_postgres(parsed)

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one snapshot, so that a concurrent delete cannot tear a value."""
        return self._transaction("BEGIN", "REPEATABLE READ")

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that commits at the end of the block."""
        # SQLite fails, rather than waits, when a transaction that began by reading needs the write lock.
        return self._transaction("BEGIN IMMEDIATE", "READ COMMITTED")

    def ping(self) -> None:
        with self.read() as connection:
            connection.execute(select(1))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, sqlite_begin: str, postgres_isolation: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                if self._is_sqlite:
                    connection.exec_driver_sql(sqlite_begin)
                else:
                    connection.execution_options(isolation_level=postgres_isolation)
                yield connection
                connection.commit()
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if isinstance(error, exc.OperationalError | exc.TimeoutError) or error.connection_invalidated:
                raise DatabaseUnavailableError("The database is unavailable. Try again shortly.") from error
            raise


def lock(connection: Connection, name: str) -> None:
    """Waits for, and holds until the transaction ends, a named lock. On SQLite a writer is already alone."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"softmargin {name}".encode()))))


def upsert(connection: Connection, table: Table, **values: Any) -> None:
    """Inserts a row, or updates the one with the same primary key."""
    insert: Any = postgresql.insert if connection.dialect.name == "postgresql" else sqlite.insert
    statement = insert(table).values(values)
    connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=values))


def _open_postgres(url: URL) -> Engine:
    url = url.set(drivername="postgresql+psycopg", query=_POSTGRES_TIMEOUTS | dict(url.query))
    engine = create_engine(url, **_ENGINE_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        # A process that is paused in a transaction must not hold its locks for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '20s'")
        connection.commit()

    @event.listens_for(engine, "checkout")
    def check(connection: Any, _record: Any, _proxy: Any) -> None:
        if not _answers(connection.pgconn):
            raise exc.InvalidatePoolError

    return engine


def _answers(server: psycopg.pq.abc.PGconn) -> bool:
    """Pings with a time limit. SQLAlchemy's own ping waits for ever on a server that is frozen."""
    try:
        server.send_query(b"")
        with selectors.DefaultSelector() as selector:
            selector.register(server.socket, selectors.EVENT_READ)
            if not selector.select(_PATIENCE_SECONDS):
                return False
        results = [result.status for result in iter(server.get_result, None)]
    except psycopg.OperationalError:
        return False
    return results == [psycopg.pq.ExecStatus.EMPTY_QUERY]


def _open_sqlite(url: URL) -> Engine:
    # With no isolation level the driver leaves BEGIN to us.
    engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, **_ENGINE_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        for pragma in ("journal_mode = WAL", "journal_size_limit = 67108864", "foreign_keys = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
