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


# A table's id is the digest of its bytes, so datasets with the same content share one.
tables = Table("tables", metadata, Column("id", AnyText, primary_key=True))
table_chunks = _chunks_of("table_chunks", tables.c.id)

datasets = Table(
    "datasets",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("id", AnyText, nullable=False, unique=True),
    Column("name", AnyText),
    Column("table_id", ForeignKey(tables.c.id), index=True),
    Column("rows", BigInteger, nullable=False),
    Column("columns", Json, nullable=False),
    Column("warnings", Json, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("created_at", Moment, nullable=False, default=Now()),
)

jobs = Table(
    "jobs",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("id", AnyText, nullable=False, unique=True),
    Column("name", AnyText, nullable=False),
    Column("dataset", ForeignKey(datasets.c.id, ondelete="SET NULL"), index=True),
    Column("request", Json, nullable=False),
    Column("force", Boolean, nullable=False, default=False),
    Column("short", Boolean, nullable=False, default=False),
    Column("idempotency_key", AnyText, unique=True),
    Column("fingerprint", AnyText),
    Column("state", Text, nullable=False, default="queued"),
    Column("progress", Double, nullable=False, default=0.0),
    Column("stage", AnyText, nullable=False, default="queued"),
    Column("version", Integer),
    Column("error", AnyText),
    Column("refused", Boolean, nullable=False, default=False),
    Column("conflict", Boolean, nullable=False, default=False),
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

# A retraining job's copy of the reviews, until it ends.
frozen_review_chunks = _chunks_of("frozen_review_chunks", jobs.c.id)

reviews = Table(
    "reviews",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("dataset", ForeignKey(datasets.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("target", AnyText, nullable=False),
    Column("row", BigInteger, nullable=False),
    Column("label", Json),  # null drops the row
    Column("was", Json, nullable=False),
    Column("spot_check_weight", Double, nullable=False),
    Column("reviewed_at", Moment, nullable=False, default=Now()),
    UniqueConstraint("row", "dataset", "target"),
)

# What the metrics count of a job, since a Prometheus counter must never fall.
deleted_jobs = Table(
    "deleted_jobs",
    metadata,
    Column("crashes", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("started_at", Moment),
    Column("finished_at", Moment),
)

# The fits of a running job's current batch, which any worker may take.
fits = Table(
    "fits",
    metadata,
    Column("id", Text, primary_key=True),
    Column("job", ForeignKey(jobs.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("batch", Text, nullable=False),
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
    Column("request", Json),
    Column("idempotency_key", AnyText, index=True, unique=True),
    Column("fingerprint", AnyText),
    UniqueConstraint("name", "version"),
)
model_chunks = _chunks_of("model_chunks", versions.c.id)
report_chunks = _chunks_of("report_chunks", versions.c.id)

# What one API process has counted of the rows that a version served in an hour.
sketches = Table(
    "sketches",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("hour", Integer, primary_key=True, index=True),
    Column("writer", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
    ForeignKeyConstraint(["name", "version"], [versions.c.name, versions.c.version], ondelete="CASCADE"),
)

aliases = Table(
    "aliases",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("alias", AnyText, primary_key=True),
    Column("version", Integer, nullable=False),
    ForeignKeyConstraint(["name", "version"], [versions.c.name, versions.c.version]),
)

promotions = Table(
    "promotions",
    metadata,
    Column("serial", Integer, primary_key=True),
    Column("name", ForeignKey(names.c.name), nullable=False),
    Column("alias", AnyText, nullable=False),
    Column("version", Integer),
    Column("previous", Integer),
    Column("at", Moment, nullable=False, default=Now()),
    Index(None, "name", "serial"),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("lease_until", Moment, nullable=False),
)
