"""Models: their numbered versions, aliases, files and reports.

Every change is made under one lock and stamps the name with the next revision. Revisions therefore commit
in order, and store.catalog can follow them with one query.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from softmargin.errors import ConflictError, NotFoundError
from store.chunks import read_chunks, write_chunks
from store.database import Database, lock, upsert
from store.records import Page, read_page, select_fields
from store.schema import aliases, model_chunks, names, report_chunks, versions

_LARGEST_VERSION = 2**31 - 1


@dataclass(frozen=True)
class NewVersion:
    file: bytes
    summary: dict[str, Any]
    report: bytes = b""  # an imported model has none


@dataclass(frozen=True)
class Version:
    id: str  # unlike the number, it differs even between a database and one restored from an older backup
    name: str
    version: int
    job: str | None  # None for an import
    dataset: str | None  # None for an import, and once the dataset is deleted
    size: int
    created_at: datetime
    summary: dict[str, Any]


@dataclass(frozen=True)
class ModelName:
    name: str
    versions: int
    aliases: dict[str, int]
    latest: Version


_VERSIONS = select_fields(versions, Version)


def add_version(database: Database, name: str, new: NewVersion) -> Version:
    with database.write() as connection:
        return _find_version(connection, name, insert_version(connection, name, new))


def get_version(database: Database, name: str, version: int) -> Version:
    with database.read() as connection:
        return _find_version(connection, name, version)


def read_model(database: Database, name: str, version: int) -> bytes:
    with database.read() as connection:
        return read_chunks(connection, model_chunks, _find_version(connection, name, version).id)


def read_report(database: Database, name: str, version: int) -> bytes:
    with database.read() as connection:
        report = read_chunks(connection, report_chunks, _find_version(connection, name, version).id)
    if not report:
        raise ConflictError(
            f"{name}@{version} was imported, so nothing is known of its training rows. "
            "Post a labelled table to its /margins, or train it again here."
        )
    return report


def list_models(database: Database, *, limit: int, offset: int = 0) -> Page[ModelName]:
    """The names that have a version, in order."""
    query = select(names.c.name).where(exists().where(versions.c.name == names.c.name)).order_by(names.c.name)
    with database.read() as connection:
        page = read_page(connection, query, str, limit, offset)
        counts = (
            select(
                versions.c.name, func.count().label("versions"), func.max(versions.c.version).label("last")
            )
            .where(versions.c.name.in_(page.items))
            .group_by(versions.c.name)
            .subquery()
        )
        is_latest = (versions.c.name == counts.c.name) & (versions.c.version == counts.c.last)
        latest = _VERSIONS.add_columns(counts.c.versions).join(counts, is_latest).order_by(versions.c.name)
        found = {
            row.name: ModelName(row.name, row[-1], {}, Version(*row[:-1]))
            for row in connection.execute(latest)
        }
        for name, alias, version in connection.execute(select(aliases).where(aliases.c.name.in_(page.items))):
            found[name].aliases[alias] = version
    return Page(list(found.values()), page.total)


def list_versions(database: Database, name: str, *, limit: int, offset: int = 0) -> Page[Version]:
    """The newest first."""
    query = _VERSIONS.where(versions.c.name == name).order_by(versions.c.version.desc())
    with database.read() as connection:
        page = read_page(connection, query, Version, limit, offset)
    if not page.total:
        raise unknown_model(name)
    return page


def delete_version(database: Database, name: str, version: int) -> None:
    with database.write() as connection:
        lock(connection, "models")
        found = _find_version(connection, name, version)
        pointing = select(aliases.c.alias).where(aliases.c.name == name, aliases.c.version == version)
        if alias := connection.scalar(pointing.limit(1)):
            raise ConflictError(
                f"The alias {alias!r} points at {name}@{version}. Move or delete the alias first."
            )
        connection.execute(delete(versions).where(versions.c.id == found.id))
        _stamp(connection, name)


def set_alias(database: Database, name: str, alias: str, version: int) -> None:
    with database.write() as connection:
        lock(connection, "models")
        _find_version(connection, name, version)
        upsert(connection, aliases, name=name, alias=alias, version=version)
        _stamp(connection, name)


def delete_alias(database: Database, name: str, alias: str) -> None:
    with database.write() as connection:
        lock(connection, "models")
        if not connection.execute(
            delete(aliases).where(aliases.c.name == name, aliases.c.alias == alias)
        ).rowcount:
            raise unknown_alias(name, alias)
        _stamp(connection, name)


def insert_version(
    connection: Connection, name: str, new: NewVersion, *, job: str | None = None, dataset: str | None = None
) -> int:
    lock(connection, "models")
    version = (connection.scalar(select(names.c.last_version).where(names.c.name == name)) or 0) + 1
    upsert(connection, names, name=name, last_version=version)
    version_id = uuid4().hex
    row = {"id": version_id, "name": name, "version": version, "job": job, "dataset": dataset}
    connection.execute(insert(versions).values(**row, size=len(new.file), summary=new.summary))
    write_chunks(connection, model_chunks, version_id, new.file)
    write_chunks(connection, report_chunks, version_id, new.report)
    _stamp(connection, name)
    return version


def last_revision(connection: Connection) -> int:
    return connection.scalar(select(func.max(names.c.revision))) or 0


def unknown_model(name: str) -> NotFoundError:
    return NotFoundError(f"There is no model {name!r}. GET /models lists those that exist.")


def unknown_version(name: str, version: int) -> NotFoundError:
    return NotFoundError(f"Model {name!r} has no version {version}. GET /models/{name}/versions lists them.")


def unknown_alias(name: str, alias: str) -> NotFoundError:
    return NotFoundError(f"Model {name!r} has no alias {alias!r}. GET /models lists each model's aliases.")


def _stamp(connection: Connection, name: str) -> None:
    connection.execute(
        update(names).where(names.c.name == name).values(revision=last_revision(connection) + 1)
    )


def _find_version(connection: Connection, name: str, version: int) -> Version:
    query = _VERSIONS.where(versions.c.name == name, versions.c.version == version)
    row = connection.execute(query).first() if 0 < version <= _LARGEST_VERSION else None
    if row is None:
        known = connection.scalar(select(exists().where(versions.c.name == name)))
        raise unknown_version(name, version) if known else unknown_model(name)
    return Version(*row)
