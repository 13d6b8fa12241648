"""Brings a database's tables up to date."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from softmargin.errors import ConflictError
from store.database import Database, lock


def migrate(database: Database) -> None:
    """One transaction under a lock, so several replicas may call it at once."""
    config = Config()
    config.set_main_option("script_location", "migrations:")
    with database.write() as connection:
        lock(connection, "migrations")
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ConflictError(
                f"The database was set up by a newer softmargin, or by another program ({error}). "
                "Upgrade softmargin, or restore a backup."
            ) from error
