"""The first step of every command that uses the database."""

import logging
import time
from contextlib import closing

from softmargin.errors import SoftmarginError
from softmargin.kernel_cache import make_writable
from store.database import Database, DatabaseUnavailableError
from store.migrate import migrate
from worker.settings import Settings

_PATIENCE_SECONDS = 20

logger = logging.getLogger(__name__)


def prepare_database(settings: Settings) -> None:
    """Makes the data folder if it is needed, waits for a database that is still starting, and migrates it."""
    if settings.embedded and not make_writable(settings.data_dir):
        raise SoftmarginError(
            f"Cannot write to the data folder {settings.data_dir}. Choose another with --data-dir."
        )
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with closing(Database(settings.database)) as database:
        while True:
            try:
                return migrate(database)
            except DatabaseUnavailableError as error:
                reason = str(getattr(error.__cause__, "orig", error)).partition("\n")[0]
                if time.monotonic() > deadline:
                    raise SoftmarginError(f"Cannot use the database: {reason}") from error
                logger.warning("Waiting for the database", extra={"reason": reason})
                time.sleep(1)
