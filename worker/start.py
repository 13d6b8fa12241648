"""The checks of a start. What cannot work stops it, with one sentence that gives the cause and the remedy."""

import logging
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from ssl import SSLCertVerificationError

import redis
from psycopg import errors
from sqlalchemy import exc, make_url

from softmargin.errors import SoftmarginError
from softmargin.kernel_cache import make_writable
from store.database import Database, driver_reason
from store.errors import DatabaseUnavailableError
from store.migrate import migrate
from store.sqlite import OLDEST_VERSION
from worker.broker import QUEUE
from worker.settings import Settings

_PATIENCE_SECONDS = 20

logger = logging.getLogger(__name__)


def prepare_database(settings: Settings) -> None:
    """Makes the data folder if it is needed, waits for a database that is still starting, and migrates it."""
    if settings.database.startswith("sqlite") and sqlite3.sqlite_version_info < OLDEST_VERSION:
        raise SoftmarginError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and softmargin needs 3.35 or later: "
            "use a newer Python, or set SOFTMARGIN_DATABASE_URL to a Postgres database."
        )
    if settings.database_url is None:
        _prepare_data_folder(settings)
    try:
        with closing(Database(settings.database)) as database:
            _migrate_when_ready(database)
    except exc.SQLAlchemyError as error:
        raise SoftmarginError(_explain(error)) from error


def check_broker(settings: Settings) -> None:
    """A broker that is down may come back, and jobs wait for it. One that refuses us will go on doing so."""
    if settings.broker_url is None:
        return
    options = {"protocol": 2, "socket_timeout": 2, "socket_connect_timeout": 2, "retry": None}
    try:
        with redis.Redis.from_url(settings.broker_url, **options) as client:
            client.ping()
            _require_recent_redis(client)
    except (redis.AuthenticationError, redis.ResponseError) as error:
        raise SoftmarginError(
            f"Redis refused us ({error}): check the user, password and number in SOFTMARGIN_BROKER_URL."
        ) from error
    except redis.RedisError as error:
        if isinstance(error.__context__, SSLCertVerificationError):
            raise SoftmarginError(
                f"Redis's certificate is not trusted ({error.__context__.verify_message}): use the host "
                "name that it was made for, and for a private authority add ?ssl_ca_certs=FILE to the URL."
            ) from error
        logger.warning("The broker is unavailable; jobs wait until it is back", extra={"reason": str(error)})


def _require_recent_redis(client: redis.Redis) -> None:
    """Tries the command that Celery needs: some hosts hide the version, and Redis's forks count their own."""
    try:
        client.zrange(f"{QUEUE}.check", 0, 0, byscore=True)
    except redis.ResponseError as error:
        raise SoftmarginError(
            f"Redis cannot run ZRANGE BYSCORE ({error}): softmargin needs Redis 6.2 or later."
        ) from error


def _prepare_data_folder(settings: Settings) -> None:
    if not make_writable(settings.data_dir):
        raise SoftmarginError(
            f"Cannot write to the data folder {settings.data_dir}. Choose another with --data-dir."
        )
    file = settings.database_file
    if not file.exists():
        _adopt_stray_database(file)
        file.touch()
        file.chmod(0o600)  # its log takes the same mode


def _adopt_stray_database(file: Path) -> None:
    """Earlier releases took the path for a URL, and so put the database where a `?` cut it short."""
    stray = Path(str(make_url(f"sqlite:///{file}").database))
    if stray.is_file():
        with suppress(sqlite3.DatabaseError):  # it is some other file
            with closing(sqlite3.connect(stray)) as connection:
                connection.execute("SELECT 1 FROM alembic_version, table_chunks")
                connection.execute("PRAGMA journal_mode = DELETE")  # leaves everything in the one file
            shutil.move(stray, file)
            logger.warning("Moved the database into the data folder", extra={"source": str(stray)})


def _migrate_when_ready(database: Database) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return migrate(database)
        except DatabaseUnavailableError as error:
            if time.monotonic() > deadline:
                raise SoftmarginError(_explain(error.__cause__ or error)) from error
            time.sleep(1)


def _explain(error: BaseException) -> str:
    remedy = "check SOFTMARGIN_DATABASE_URL or the data folder, and that the database is up and has room"
    if isinstance(getattr(error, "orig", None), errors.InsufficientPrivilege | errors.InvalidSchemaName):
        remedy = "the role must own its tables, so GRANT USAGE, CREATE on a schema in its search path"
    return f"Cannot use the database ({driver_reason(error)}): {remedy}."
