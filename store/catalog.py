"""A copy in memory of which versions and aliases exist, so that resolving a reference needs no query."""

import threading
from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from store.database import Database
from store.names import DEFAULT_ALIAS, last_revision, unknown_alias, unknown_model, unknown_version
from store.schema import aliases, names, versions


@dataclass
class Entry:
    versions: set[int] = field(default_factory=set)
    aliases: dict[str, int] = field(default_factory=dict)
    default: int = 0  # what the bare name means


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._revision = 0
        self._refreshing = threading.Lock()
        self.entries: dict[str, Entry] = {}  # replaced whole, so that readers need no lock

    def refresh(self) -> bool:
        """Catches up with the database, and says whether anything changed. If not, it is one small query."""
        with self._refreshing, self._database.read() as connection:
            revision = last_revision(connection)
            if revision == self._revision:
                return False
            # The revision goes back only when the database is restored from a backup.
            kept, since = (self.entries, self._revision) if revision > self._revision else ({}, 0)
            merged = kept | _read_changes(connection, since)
            self.entries = {name: entry for name, entry in merged.items() if entry.versions}
            self._revision = revision
            return True

    def resolve(self, name: str, selector: int | str | None = None) -> int:
        """The version meant by a number, an alias, or the name alone."""
        entry = self.entries.get(name)
        if entry is None:
            raise unknown_model(name)
        if selector is None:
            return entry.default
        if isinstance(selector, str):
            if selector not in entry.aliases:
                raise unknown_alias(name, selector)
            return entry.aliases[selector]
        if selector not in entry.versions:
            raise unknown_version(name, selector)
        return selector


def _read_changes(connection: Connection, since: int) -> dict[str, Entry]:
    changed = names.c.revision > since
    entries: dict[str, Entry] = defaultdict(Entry)
    for name, version in connection.execute(
        select(names.c.name, versions.c.version).outerjoin(versions).where(changed)
    ):
        entries[name].versions.update(() if version is None else (version,))
    for name, alias, version in connection.execute(
        select(aliases).join(names, names.c.name == aliases.c.name).where(changed)
    ):
        entries[name].aliases[alias] = version
    for entry in entries.values():
        entry.default = entry.aliases.get(DEFAULT_ALIAS) or max(entry.versions, default=0)
    return entries
