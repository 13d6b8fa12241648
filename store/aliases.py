"""Aliases, and the history of their moves."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert

from store.database import Database, lock, upsert
from store.names import (
    DEFAULT_ALIAS,
    find_alias,
    find_newest,
    find_served,
    read_signature,
    require_model,
    stamp,
    unknown_alias,
)
from store.records import Page, read_page, select_fields
from store.schema import aliases, promotions


@dataclass(frozen=True)
class Promotion:
    alias: str
    version: int | None  # None where the alias was deleted
    previous: int | None  # None where it was made
    at: datetime


@dataclass(frozen=True)
class AliasMove:
    previous: int | None
    warnings: list[str]


def set_alias(database: Database, name: str, alias: str, version: int, *, force: bool = False) -> AliasMove:
    with database.write() as connection:
        lock(connection, "models")
        signature = read_signature(connection, name, version)
        previous = find_alias(connection, name, alias)
        # The default alias takes over the callers of the bare name.
        served = find_served(connection, name) if alias == DEFAULT_ALIAS else previous
        warnings = []
        if served is not None:
            earlier = read_signature(connection, name, served)
            if not force:
                signature.require_same_task(earlier, f"{name}@{served}")
            warnings = signature.new_column_warnings(earlier, f"{name}@{served}")
        if previous != version:
            upsert(connection, aliases, name=name, alias=alias, version=version)
            _record(connection, name, alias, version, previous)
        return AliasMove(previous, warnings)


def delete_alias(database: Database, name: str, alias: str, *, force: bool = False) -> None:
    with database.write() as connection:
        lock(connection, "models")
        previous = find_alias(connection, name, alias)
        if previous is None:
            raise unknown_alias(name, alias)
        if alias == DEFAULT_ALIAS and not force:  # the bare name passes to the newest version
            newest = read_signature(connection, name, find_newest(connection, name) or previous)
            newest.require_same_task(read_signature(connection, name, previous), f"{name}@{previous}")
        connection.execute(delete(aliases).where(aliases.c.name == name, aliases.c.alias == alias))
        _record(connection, name, alias, None, previous)


def list_promotions(database: Database, name: str, *, limit: int, offset: int = 0) -> Page[Promotion]:
    """The newest first."""
    query = select_fields(promotions, Promotion).where(promotions.c.name == name)
    with database.read() as connection:
        require_model(connection, name)
        return read_page(connection, query.order_by(promotions.c.serial.desc()), Promotion, limit, offset)


def _record(connection: Connection, name: str, alias: str, version: int | None, previous: int | None) -> None:
    connection.execute(insert(promotions).values(name=name, alias=alias, version=version, previous=previous))
    stamp(connection, name)
