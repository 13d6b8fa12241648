"""What is particular to Postgres. Nothing here outlives a transaction, so a pooler may share connections."""

import re
import selectors
from typing import Any

import psycopg
from psycopg import errors
from sqlalchemy import URL, Connection, create_engine, delete, event, exc, false, make_url
from sqlalchemy.engine import ExceptionContext

from store.schema import workers

_PATIENCE_SECONDS = 2
# A URL's own parameters take precedence.
_PARAMETERS = {
    "client_encoding": "utf8",  # or a SQL_ASCII database would answer in bytes
    # Noticing within seconds that the server is gone.
    "connect_timeout": str(_PATIENCE_SECONDS),
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "tcp_user_timeout": "5000",
}
_SEVERAL_HOSTS = re.compile(r"(?<=[/@])[^/@?]+,[^/@?]+(?=/[^@]*$|\?[^@]*$|$)")


def parse_postgres_url(text: str) -> URL:
    """libpq lists several hosts before the path, and SQLAlchemy in the query."""
    hosts = _SEVERAL_HOSTS.search(text.partition("?")[0])
    url = make_url(text.replace(hosts[0], "", 1) if hosts else text)
    if hosts:
        servers = [make_url(f"postgresql://{host}") for host in hosts[0].split(",")]
        listed = {
            "host": ",".join(server.host or "" for server in servers),
            "port": ",".join(str(server.port or "") for server in servers),
            "target_session_attrs": "read-write",
        }
        url = url.set(query=listed | dict(url.query))
    return url.set(drivername="postgresql+psycopg", query=_PARAMETERS | dict(url.query))


class Postgres:
    def __init__(self, url: str, **options: Any) -> None:
        self.engine = create_engine(
            parse_postgres_url(url), connect_args={"prepare_threshold": None}, **options
        )
        event.listen(self.engine, "checkout", _check_connection)
        event.listen(self.engine, "handle_error", _reconnect_if_read_only)

    def begin(self, connection: Connection, *, writing: bool) -> None:
        connection.execution_options(isolation_level="READ COMMITTED" if writing else "REPEATABLE READ")
        # A process that is paused in a transaction must not hold its locks for ever.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '20s'")

    def explain(self, error: BaseException | None) -> str | None:
        """What to tell a user of an error that needs more than patience."""
        if isinstance(error, errors.DiskFull):
            return "The database's disk is full. Delete datasets or models, or give Postgres more space."
        if isinstance(error, errors.ReadOnlySqlTransaction):
            return "The database is read-only, as it is during a failover. Try again shortly."
        return None

    def require_writable(self, connection: Connection) -> None:
        connection.execute(delete(workers).where(false()))

    def before_deleting(self) -> None:
        """Postgres needs no room of ours to delete."""

    def after_deleting(self) -> None:
        """Frees the deleted rows now. Autovacuum counts rows, and would overlook a few large ones."""
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(
                "VACUUM (SKIP_LOCKED) datasets, jobs, versions, table_chunks, model_chunks, report_chunks"
            )

    def maintain(self) -> None:
        """Autovacuum does it."""


def _reconnect_if_read_only(context: ExceptionContext) -> None:
    """After a failover, open connections lead to a standby, and new ones to the primary."""
    if isinstance(context.original_exception, errors.ReadOnlySqlTransaction):
        context.is_disconnect = True


def _check_connection(connection: Any, _record: Any, _proxy: Any) -> None:
    if not _answers(connection.pgconn):
        raise exc.InvalidatePoolError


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
