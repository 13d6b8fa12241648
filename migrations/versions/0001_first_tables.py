"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _create_datasets()
    _create_jobs()
    _create_fits()
    _create_models()
    _create(
        "workers",
        ["id"],
        _required("id", sa.Text),
        _required("lease_until", sa.Double),
    )


def _create_datasets() -> None:
    _create(
        "datasets",
        ["serial"],
        _required("serial", sa.Integer),
        _required("id", TEXT),
        _required("rows", sa.BigInteger),
        _required("columns", sa.Text),
        _required("warnings", sa.Text),
        _required("size", sa.BigInteger),
        _required("created_at", sa.Double),
        sa.UniqueConstraint("id", name="uq_datasets_id"),
    )
    _create_chunks("table_chunks", "datasets.id", TEXT)


def _create_jobs() -> None:
    _create(
        "jobs",
        ["serial"],
        _required("serial", sa.Integer),
        _required("id", TEXT),
        _required("name", TEXT),
        sa.Column("dataset", TEXT, sa.ForeignKey("datasets.id", name="fk_jobs_dataset", ondelete="SET NULL")),
        _required("request", sa.Text),
        sa.Column("idempotency_key", TEXT),
        sa.Column("fingerprint", TEXT),
        _required("state", sa.Text),
        _required("progress", sa.Double),
        _required("stage", TEXT),
        sa.Column("version", sa.Integer),
        sa.Column("error", TEXT),
        _required("refused", sa.Boolean),
        _required("warnings", sa.Text),
        _required("token", sa.Integer),
        sa.Column("holder", sa.Text),
        sa.Column("lease_until", sa.Double),
        _required("crashes", sa.Integer),
        _required("created_at", sa.Double),
        sa.Column("started_at", sa.Double),
        sa.Column("finished_at", sa.Double),
        sa.UniqueConstraint("id", name="uq_jobs_id"),
        sa.UniqueConstraint("idempotency_key", name="uq_jobs_idempotency_key"),
        sa.Index("ix_jobs_dataset", "dataset"),
        sa.Index("ix_jobs_state_serial", "state", "serial"),
        sa.Index("ix_jobs_name_serial", "name", "serial"),
    )


def _create_fits() -> None:
    _create(
        "fits",
        ["id"],
        _required("id", sa.Text),
        _required("job", TEXT, sa.ForeignKey("jobs.id", name="fk_fits_job", ondelete="CASCADE")),
        _required("wave", sa.Text),
        _required("position", sa.Integer),
        _required("task", sa.LargeBinary),
        _required("state", sa.Text),
        sa.Column("holder", sa.Text),
        sa.Column("lease_until", sa.Double),
        sa.Index("ix_fits_job", "job"),
    )
    _create_chunks("result_chunks", "fits.id", sa.Text)


def _create_models() -> None:
    _create(
        "names",
        ["name"],
        _required("name", TEXT),
        _required("last_version", sa.Integer),
        _required("revision", sa.BigInteger),
        sa.Index("ix_names_revision", "revision"),
    )
    _create(
        "versions",
        ["id"],
        _required("id", sa.Text),
        _required("name", TEXT, sa.ForeignKey("names.name", name="fk_versions_name")),
        _required("version", sa.Integer),
        sa.Column("job", TEXT, sa.ForeignKey("jobs.id", name="fk_versions_job")),
        sa.Column(
            "dataset", TEXT, sa.ForeignKey("datasets.id", name="fk_versions_dataset", ondelete="SET NULL")
        ),
        _required("size", sa.BigInteger),
        _required("created_at", sa.Double),
        _required("summary", sa.Text),
        sa.UniqueConstraint("name", "version", name="uq_versions_name_version"),
        sa.UniqueConstraint("job", name="uq_versions_job"),
        sa.Index("ix_versions_dataset", "dataset"),
    )
    _create_chunks("model_chunks", "versions.id", sa.Text)
    _create_chunks("report_chunks", "versions.id", sa.Text)
    _create(
        "aliases",
        ["name", "alias"],
        _required("name", TEXT),
        _required("alias", TEXT),
        _required("version", sa.Integer),
        sa.ForeignKeyConstraint(
            ["name", "version"], ["versions.name", "versions.version"], name="fk_aliases_name_version"
        ),
    )


def _create_chunks(table: str, owner: str, owner_type: Any) -> None:
    _create(
        table,
        ["owner", "position"],
        _required("owner", owner_type, sa.ForeignKey(owner, name=f"fk_{table}_owner", ondelete="CASCADE")),
        _required("position", sa.Integer),
        _required("data", sa.LargeBinary),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Postgres would spend far longer trying to compress these values than it takes to write them.
        op.execute(f"ALTER TABLE {table} ALTER COLUMN data SET STORAGE EXTERNAL")


def _create(table: str, key: list[str], *parts: Any) -> None:
    op.create_table(table, *parts, sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"))


def _required(name: str, *definition: Any) -> sa.Column:
    return sa.Column(name, *definition, nullable=False)
