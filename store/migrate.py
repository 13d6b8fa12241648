"""Brings a database's tables up to date."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, inspect

from softmargin.errors import ConflictError
from store.database import Database, lock
from store.schema import metadata, table_chunks

_HISTORY = "alembic_version"


def migrate(database: Database) -> None:
    """One transaction under a lock, so several replicas may call it at once."""
    config = Config()
    config.set_main_option("script_location", "migrations:")
    with database.write() as connection:
        lock(connection, "migrations")
        _refuse_foreign_tables(connection)
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ConflictError(
                f"The database was set up by a newer softmargin ({error}): upgrade, or restore a backup."
            ) from error
    database.maintain()


def _refuse_foreign_tables(connection: Connection) -> None:
    present = set(inspect(connection).get_table_names())
    taken = sorted(present & {_HISTORY, *metadata.tables})
    if taken and not {_HISTORY, table_chunks.name} <= present:
        raise ConflictError(
            f"The database already has another program's table {taken[0]!r}: "
            "set SOFTMARGIN_DATABASE_URL to a database or schema of softmargin's own."
        )
