"""Tables that datasets share, dataset names, promotions, imports with a key, and jobs that can be deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    _share_tables()
    _extend_jobs()
    _extend_models()
    op.execute("ALTER TABLE fits RENAME COLUMN wave TO batch")


def _share_tables() -> None:
    """Each dataset's bytes become a table with the same id."""
    op.create_table(
        "tables",
        sa.Column("id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tables"),
    )
    op.execute("INSERT INTO tables (id) SELECT id FROM datasets")
    with op.batch_alter_table("table_chunks") as chunks:
        chunks.drop_constraint("fk_table_chunks_owner", type_="foreignkey")
        chunks.create_foreign_key("fk_table_chunks_owner", "tables", ["owner"], ["id"], ondelete="CASCADE")
    # In place: to rebuild `datasets`, SQLite would drop it, and so clear each job's and version's dataset.
    op.add_column("datasets", sa.Column("table_id", TEXT, sa.ForeignKey("tables.id")), inline_references=True)
    op.execute("UPDATE datasets SET table_id = id")
    op.create_index("ix_datasets_table_id", "datasets", ["table_id"])
    op.add_column("datasets", sa.Column("name", TEXT))


def _extend_jobs() -> None:
    for flag in ("force", "short", "conflict"):
        op.add_column("jobs", sa.Column(flag, sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "deleted_jobs",
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.Column("finished_at", sa.Double),
    )


def _extend_models() -> None:
    op.add_column("versions", sa.Column("request", sa.Text))
    op.execute("UPDATE versions SET request = (SELECT request FROM jobs WHERE jobs.id = versions.job)")
    op.add_column("versions", sa.Column("idempotency_key", TEXT))
    op.add_column("versions", sa.Column("fingerprint", TEXT))
    op.create_index("ix_versions_idempotency_key", "versions", ["idempotency_key"], unique=True)
    op.create_table(
        "promotions",
        sa.Column("serial", sa.Integer, nullable=False),
        sa.Column("name", TEXT, sa.ForeignKey("names.name", name="fk_promotions_name"), nullable=False),
        sa.Column("alias", TEXT, nullable=False),
        sa.Column("version", sa.Integer),
        sa.Column("previous", sa.Integer),
        sa.Column("at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("serial", name="pk_promotions"),
        sa.Index("ix_promotions_name_serial", "name", "serial"),
    )
