"""Models: their numbered versions, files and reports."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, delete, exists, func, insert, select

from softmargin.errors import ConflictError
from store.chunks import read_chunks, write_chunks
from store.database import Database, lock, upsert
from store.idempotency import Idempotency
from store.names import DEFAULT_ALIAS, check_next_version, require_model, select_version, stamp, unknown_model
from store.records import Page, read_page, select_fields
from store.schema import aliases, model_chunks, names, promotions, report_chunks, versions
from store.signatures import Signature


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
    job: str | None  # None for an import, and once the job is deleted
    dataset: str | None  # None for an import, and once the dataset is deleted
    request: dict[str, Any] | None  # the training fields that were given; None for an import
    size: int
    created_at: datetime
    summary: dict[str, Any]


@dataclass(frozen=True)
class ModelName:
    name: str
    versions: int
    aliases: dict[str, int]
    latest: Version
    served: Version  # what the bare name means


_VERSIONS = select_fields(versions, Version)


def add_version(
    database: Database,
    name: str,
    new: NewVersion,
    *,
    force: bool = False,
    idempotency: Idempotency | None = None,
) -> Version:
    """Imports a version, or returns the one that has the key."""
    with database.write() as connection:
        lock(connection, "models")
        if idempotency and (earlier := idempotency.find_earlier(connection, versions)):
            return Version(*connection.execute(_VERSIONS.where(versions.c.id == earlier)).one())
        key = idempotency.values if idempotency else {}
        version, _ = insert_version(connection, name, new, force=force, **key)
        return _find_version(connection, name, version)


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
            "Send it a labelled table, or train it again here."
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
        promoted = _VERSIONS.join(
            aliases, (aliases.c.name == versions.c.name) & (aliases.c.version == versions.c.version)
        ).where(aliases.c.alias == DEFAULT_ALIAS, aliases.c.name.in_(page.items))
        served = {row.name: Version(*row) for row in connection.execute(promoted)}
        found = {}
        for row in connection.execute(latest):
            newest = Version(*row[:-1])
            found[row.name] = ModelName(row.name, row[-1], {}, newest, served.get(row.name, newest))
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
    with database.delete() as connection:
        lock(connection, "models")
        found = _find_version(connection, name, version)
        pointing = select(aliases.c.alias).where(aliases.c.name == name, aliases.c.version == version)
        if alias := connection.scalar(pointing.limit(1)):
            raise ConflictError(
                f"The alias {alias!r} points at {name}@{version}. Move or delete the alias first."
            )
        connection.execute(delete(versions).where(versions.c.id == found.id))
        stamp(connection, name)


def delete_model(database: Database, name: str) -> None:
    """Deletes every version and the history of promotions. The numbers are not used again."""
    with database.delete() as connection:
        lock(connection, "models")
        require_model(connection, name)
        if alias := connection.scalar(select(aliases.c.alias).where(aliases.c.name == name).limit(1)):
            raise ConflictError(f"Model {name!r} has the alias {alias!r}. Delete its aliases first.")
        for table in (versions, promotions):
            connection.execute(delete(table).where(table.c.name == name))
        stamp(connection, name)


def check_signature(database: Database, name: str, signature: Signature) -> None:
    """Raises now what `insert_version` would raise once the model is trained."""
    with database.read() as connection:
        check_next_version(connection, name, signature, force=False)


def insert_version(
    connection: Connection, name: str, new: NewVersion, *, force: bool, **origin: Any
) -> tuple[int, list[str]]:
    """The version's number, and the warnings that it adds. `origin` fills further columns of its row."""
    lock(connection, "models")
    warnings = check_next_version(connection, name, Signature.of(new.summary), force=force)
    summary = new.summary | {"warnings": new.summary["warnings"] + warnings}
    version = (connection.scalar(select(names.c.last_version).where(names.c.name == name)) or 0) + 1
    upsert(connection, names, name=name, last_version=version)
    version_id = uuid4().hex
    row = {"id": version_id, "name": name, "version": version, "size": len(new.file), "summary": summary}
    connection.execute(insert(versions).values(row | origin))
    write_chunks(connection, model_chunks, version_id, new.file)
    write_chunks(connection, report_chunks, version_id, new.report)
    stamp(connection, name)
    return version, warnings


def _find_version(connection: Connection, name: str, version: int) -> Version:
    return Version(*select_version(connection, _VERSIONS, name, version))
