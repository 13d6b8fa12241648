"""What is particular to SQLite: leaving no trace of what is deleted, and living on a disk that may fill.

A deletion needs a little room itself, so a file beside the database holds some in reserve. That file comes
back only once the deleted pages are gone, so its absence also says that there is clearing left to do.
"""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, create_engine, event

from store.errors import DatabaseUnavailableError

OLDEST_VERSION = (3, 35, 0)  # the first with RETURNING
RESERVE_BYTES = 4 << 20

_DISK_FULL = "The disk that holds the database is full. Delete datasets or models, or free some space on it."
_SPARE_BYTES = 256 << 10  # for the small writes that keep jobs going
_PAGES_AT_ONCE = 256  # whose log fits in the reserve
_INCREMENTAL = 2
_PRAGMAS = (
    "journal_mode = WAL",
    "journal_size_limit = 67108864",
    "foreign_keys = ON",
    "secure_delete = FAST",  # zeroes what is deleted from a page; whole pages go when the file is cut
)


class Sqlite:
    def __init__(self, url: str, **options: Any) -> None:
        # With no isolation level the driver leaves BEGIN to us.
        self.engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, **options)
        event.listen(self.engine, "connect", _configure)
        self._file = Path(str(self.engine.url.database))
        self._reserve = self._file.with_name(f"{self._file.name}-reserve")

    def begin(self, connection: Connection, *, writing: bool) -> None:
        # SQLite fails, rather than waits, when a transaction that began by reading needs the write lock.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    def explain(self, error: BaseException | None) -> str | None:
        """What to tell a user of an error that needs more than patience."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            return _DISK_FULL
        if code == sqlite3.SQLITE_IOERR:
            return "The database's file cannot be written or read. Check whether its disk or quota is full."
        if code == sqlite3.SQLITE_READONLY:
            return "The database's file is read-only. Check its permissions, and how its disk is mounted."
        return None

    def require_writable(self, connection: Connection) -> None:
        require_room(connection, 0)

    def before_deleting(self) -> None:
        self._reserve.unlink(missing_ok=True)

    def after_deleting(self) -> None:
        self._reserve.unlink(missing_ok=True)
        self._clear(patience=3)

    def maintain(self) -> None:
        """Finishes what a deletion could not, for instance because a backup was reading the old pages."""
        if not self._reserve.exists():
            self._clear(patience=0)

    def _clear(self, patience: float) -> None:
        with (
            suppress(sqlite3.OperationalError, OSError),  # busy or full: the reserve stays away
            closing(sqlite3.connect(self._file, timeout=patience, isolation_level=None)) as connection,
        ):
            if self._cut_free_pages(connection) and _free_bytes(self._file) > 2 * RESERVE_BYTES:
                self._reserve.write_bytes(bytes(RESERVE_BYTES))

    def _cut_free_pages(self, connection: sqlite3.Connection) -> bool:
        """Empties the log, and cuts every free page from the file. False if that has to wait."""

        def pragma(name: str) -> int:
            return connection.execute(f"PRAGMA {name}").fetchone()[0]

        while not pragma("wal_checkpoint(TRUNCATE)"):
            if pragma("auto_vacuum") != _INCREMENTAL:
                # Only a rewrite, which takes room for two copies, lets a file shrink from then on.
                if _free_bytes(self._file) < 2 * self._file.stat().st_size:
                    return False
                connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
            elif pragma("freelist_count"):
                connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")
            else:
                return True
        return False


def require_room(connection: Connection, size: int) -> None:
    """A value is written to the log and then to the file. With room for only one, not even deletes work."""
    if _free_bytes(Path(str(connection.engine.url.database))) < 2 * size + _SPARE_BYTES:
        raise DatabaseUnavailableError(_DISK_FULL)


def _free_bytes(file: Path) -> int:
    return shutil.disk_usage(file.absolute().parent).free


def _configure(connection: Any, _record: Any) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
