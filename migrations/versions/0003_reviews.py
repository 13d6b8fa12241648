"""Reviews of training rows, and the copy of them that a retraining job keeps."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    dataset = sa.ForeignKey("datasets.id", name="fk_reviews_dataset", ondelete="CASCADE")
    op.create_table(
        "reviews",
        sa.Column("serial", sa.Integer, nullable=False),
        sa.Column("dataset", TEXT, dataset, nullable=False),
        sa.Column("target", TEXT, nullable=False),
        sa.Column("row", sa.BigInteger, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("was", sa.Text, nullable=False),
        sa.Column("spot_check_weight", sa.Double, nullable=False),
        sa.Column("reviewed_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("serial", name="pk_reviews"),
        sa.UniqueConstraint("row", "dataset", "target", name="uq_reviews_row_dataset_target"),
    )
    op.create_index("ix_reviews_dataset", "reviews", ["dataset"])
    job = sa.ForeignKey("jobs.id", name="fk_frozen_review_chunks_owner", ondelete="CASCADE")
    op.create_table(
        "frozen_review_chunks",
        sa.Column("owner", TEXT, job, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("owner", "position", name="pk_frozen_review_chunks"),
    )
