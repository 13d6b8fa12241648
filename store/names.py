"""A model's name, and which version it means.

Every change to a name's versions or aliases is made under one lock, and stamps the name with the next
revision. Revisions therefore commit in order, and store.catalog can follow them with one query.
"""

from sqlalchemy import Connection, Row, Select, func, select, update

from softmargin.errors import NotFoundError
from store.schema import aliases, names, versions
from store.signatures import Signature

DEFAULT_ALIAS = "production"

_LARGEST_VERSION = 2**31 - 1


def find_alias(connection: Connection, name: str, alias: str) -> int | None:
    return connection.scalar(
        select(aliases.c.version).where(aliases.c.name == name, aliases.c.alias == alias)
    )


def find_newest(connection: Connection, name: str) -> int | None:
    return connection.scalar(select(func.max(versions.c.version)).where(versions.c.name == name))


def find_served(connection: Connection, name: str) -> int | None:
    """The version that the bare name means."""
    return find_alias(connection, name, DEFAULT_ALIAS) or find_newest(connection, name)


def require_model(connection: Connection, name: str) -> None:
    if find_newest(connection, name) is None:
        raise unknown_model(name)


def select_version(connection: Connection, query: Select, name: str, version: int) -> Row:
    """One version's row of a query on the versions."""
    query = query.where(versions.c.name == name, versions.c.version == version)
    row = connection.execute(query).first() if 0 < version <= _LARGEST_VERSION else None
    if row is None:
        require_model(connection, name)
        raise unknown_version(name, version)
    return row


def read_signature(connection: Connection, name: str, version: int) -> Signature:
    return Signature.of(select_version(connection, select(versions.c.summary), name, version).summary)


def check_next_version(connection: Connection, name: str, signature: Signature, *, force: bool) -> list[str]:
    """Raises if the bare name would pass to another task. Returns warnings on columns that callers lack."""
    newest, pinned = find_newest(connection, name), find_alias(connection, name, DEFAULT_ALIAS)
    warnings = []
    for version in filter(None, dict.fromkeys([pinned, newest])):
        earlier = read_signature(connection, name, version)
        if pinned is None and not force:
            signature.require_same_task(earlier, f"{name}@{version}")
        warnings += signature.new_column_warnings(earlier, f"{name}@{version}")
    return warnings


def stamp(connection: Connection, name: str) -> None:
    connection.execute(
        update(names).where(names.c.name == name).values(revision=last_revision(connection) + 1)
    )


def last_revision(connection: Connection) -> int:
    return connection.scalar(select(func.max(names.c.revision))) or 0


def unknown_model(name: str) -> NotFoundError:
    return NotFoundError(f"There is no model {name!r}.")


def unknown_version(name: str, version: int) -> NotFoundError:
    return NotFoundError(f"Model {name!r} has no version {version}.")


def unknown_alias(name: str, alias: str) -> NotFoundError:
    return NotFoundError(f"Model {name!r} has no alias {alias!r}.")
