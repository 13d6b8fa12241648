"""The tables. A change here needs a migration, and a test checks that the two agree."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

from store.columns import AnyText, Json, Moment, Now

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _chunks_of(name: str, owner: Column) -> Table:
    """A table of large values in pieces, which go when the row that owns them goes."""
    return Table(
        name,
        metadata,
        Column("owner", ForeignKey(owner, ondelete="CASCADE"), primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )


datasets = Table(
    "datasets",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("id", AnyText, nullable=False, unique=True),
    Column("rows", BigInteger, nullable=False),
    Column("columns", Json, nullable=False),
    Column("warnings", Json, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("created_at", Moment, nullable=False, default=Now()),
)
table_chunks = _chunks_of("table_chunks", datasets.c.id)

jobs = Table(
    "jobs",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("id", AnyText, nullable=False, unique=True),
    Column("name", AnyText, nullable=False),
    Column("dataset", ForeignKey(datasets.c.id, ondelete="SET NULL"), index=True),
    Column("request", Json, nullable=False),
    Column("idempotency_key", AnyText, unique=True),
    Column("fingerprint", AnyText),
    Column("state", Text, nullable=False, default="queued"),
    Column("progress", Double, nullable=False, default=0.0),
    Column("stage", AnyText, nullable=False, default="queued"),
    Column("version", Integer),
    Column("error", AnyText),
    Column("refused", Boolean, nullable=False, default=False),
    Column("warnings", Json, nullable=False),
    Column("token", Integer, nullable=False, default=0),
    Column("holder", Text),
    Column("lease_until", Moment),
    Column("crashes", Integer, nullable=False, default=0),
    Column("created_at", Moment, nullable=False, default=Now()),
    Column("started_at", Moment),
    Column("finished_at", Moment),
    Index(None, "state", "serial"),
    Index(None, "name", "serial"),
)

# The fits of a running job's current wave, which any worker may take.
fits = Table(
    "fits",
    metadata,
    Column("id", Text, primary_key=True),
    Column("job", ForeignKey(jobs.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("wave", Text, nullable=False),
    Column("position", Integer, nullable=False),
    Column("task", LargeBinary, nullable=False),
    Column("state", Text, nullable=False, default="queued"),
    Column("holder", Text),
    Column("lease_until", Moment),
)
result_chunks = _chunks_of("result_chunks", fits.c.id)

# A name outlives its versions, so that a number is never given twice.
names = Table(
    "names",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("last_version", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False, default=0, index=True),
)

versions = Table(
    "versions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", ForeignKey(names.c.name), nullable=False),
    Column("version", Integer, nullable=False),
    Column("job", ForeignKey(jobs.c.id), unique=True),
    Column("dataset", ForeignKey(datasets.c.id, ondelete="SET NULL"), index=True),
    Column("size", BigInteger, nullable=False),
    Column("created_at", Moment, nullable=False, default=Now()),
    Column("summary", Json, nullable=False),
    UniqueConstraint("name", "version"),
)
model_chunks = _chunks_of("model_chunks", versions.c.id)
report_chunks = _chunks_of("report_chunks", versions.c.id)

aliases = Table(
    "aliases",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("alias", AnyText, primary_key=True),
    Column("version", Integer, nullable=False),
    ForeignKeyConstraint(["name", "version"], [versions.c.name, versions.c.version]),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("lease_until", Moment, nullable=False),
)
