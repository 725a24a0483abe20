"""Pools, assignments and judgments."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=False),
        sa.Column("model", sa.Boolean(), nullable=False),
        sa.Column("file_name", TEXT, nullable=False),
        sa.Column("judgments", sa.Integer(), nullable=False),
        sa.Column("changed", sa.Integer(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.Column("retracted_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_imports_assessor_id"),
        sa.ForeignKeyConstraint(["track_id"], ["tracks.id"], name="fk_imports_track_id"),
        sa.PrimaryKeyConstraint("id", name="pk_imports"),
    )
    op.create_index("ix_imports_track_id", "imports", ["track_id"], unique=False)
    op.create_table(
        "model_sources",
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=False),
        sa.Column("counted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_model_sources_assessor_id"),
        sa.ForeignKeyConstraint(["track_id"], ["tracks.id"], name="fk_model_sources_track_id"),
        sa.PrimaryKeyConstraint("track_id", "assessor_id", name="pk_model_sources"),
    )
    op.create_table(
        "pools",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("track_id", sa.Integer(), nullable=False),
        sa.Column("strategy", TEXT, nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("runs_per_team", sa.Integer(), nullable=True),
        sa.Column("budget", sa.Integer(), nullable=True),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["track_id"], ["tracks.id"], name="fk_pools_track_id"),
        sa.PrimaryKeyConstraint("id", name="pk_pools"),
    )
    op.create_index("ix_pools_track_id", "pools", ["track_id"], unique=False)
    op.create_table(
        "assignments",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("document", TEXT, nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=True),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.Column("skipped", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("seat IN (1, 2)", name="ck_assignments_seat"),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_assignments_assessor_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_assignments_topic_id"),
        sa.PrimaryKeyConstraint("topic_id", "document", "seat", name="pk_assignments"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_assignments_queue",
        "assignments",
        ["assessor_id", "topic_id", "done", "skipped", "position", "document"],
        unique=False,
    )
    op.create_index(
        "ix_assignments_topic_id_document_assessor_id",
        "assignments",
        ["topic_id", "document", "assessor_id"],
        unique=True,
    )
    op.create_table(
        "handovers",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("document", TEXT, nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_handovers_assessor_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_handovers_topic_id"),
        sa.PrimaryKeyConstraint("topic_id", "document", "assessor_id", name="pk_handovers"),
    )
    op.create_table(
        "highlight_terms",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_highlight_terms_assessor_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_highlight_terms_topic_id"),
        sa.PrimaryKeyConstraint("topic_id", "assessor_id", name="pk_highlight_terms"),
    )
    op.create_table(
        "judgments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("document", TEXT, nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=True),
        sa.Column("grade", sa.Integer(), nullable=True),
        sa.Column("cannot_judge", sa.Boolean(), nullable=False),
        sa.Column("adjudication", sa.Boolean(), nullable=False),
        sa.Column("import_id", sa.Integer(), nullable=True),
        sa.Column("note", TEXT, nullable=True),
        sa.Column("passages", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("key", TEXT, nullable=True),
        sa.Column("order", sa.BigInteger(), nullable=True),
        sa.Column("undoes_id", sa.Integer(), nullable=True),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_judgments_assessor_id"),
        sa.ForeignKeyConstraint(["import_id"], ["imports.id"], name="fk_judgments_import_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_judgments_topic_id"),
        sa.PrimaryKeyConstraint("id", name="pk_judgments"),
    )
    op.create_index(
        "ix_judgments_assessor_id_key",
        "judgments",
        ["assessor_id", "key"],
        unique=True,
        sqlite_where=sa.text("key IS NOT NULL"),
        postgresql_where=sa.text("key IS NOT NULL"),
    )
    op.create_index("ix_judgments_pair", "judgments", ["topic_id", "document", "assessor_id", "id"], unique=False)
    op.create_index(
        "ix_judgments_recent",
        "judgments",
        ["assessor_id", "id"],
        unique=False,
        sqlite_where=sa.text("import_id IS NULL"),
        postgresql_where=sa.text("import_id IS NULL"),
    )
    op.create_table(
        "live_candidates",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_live_candidates_topic_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("topic_id", name="pk_live_candidates"),
    )
    op.create_table(
        "live_topics",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("pool_id", sa.Integer(), nullable=False),
        sa.Column("remaining", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["pool_id"], ["pools.id"], name="fk_live_topics_pool_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_live_topics_topic_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("topic_id", name="pk_live_topics"),
    )
    op.create_table(
        "named_primaries",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_named_primaries_assessor_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_named_primaries_topic_id"),
        sa.PrimaryKeyConstraint("topic_id", name="pk_named_primaries"),
    )
    op.create_table(
        "official_grades",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("document", TEXT, nullable=False),
        sa.Column("grade", sa.Integer(), nullable=True),
        sa.Column("basis", sa.String(32), nullable=True),
        sa.Column("disagreement", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_official_grades_topic_id"),
        sa.PrimaryKeyConstraint("topic_id", "document", name="pk_official_grades"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pool_pairs",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("document", TEXT, nullable=False),
        sa.Column("pool_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["pool_id"], ["pools.id"], name="fk_pool_pairs_pool_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_pool_pairs_topic_id"),
        sa.PrimaryKeyConstraint("topic_id", "document", name="pk_pool_pairs"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pool_topics",
        sa.Column("pool_id", sa.Integer(), nullable=False),
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["pool_id"], ["pools.id"], name="fk_pool_topics_pool_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_pool_topics_topic_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pool_id", "topic_id", name="pk_pool_topics"),
    )
    op.create_index("ix_pool_topics_topic_id", "pool_topics", ["topic_id"], unique=False)
    op.create_table(
        "topic_assignments",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("assessor_id", sa.Integer(), nullable=False),
        sa.Column("second_id", sa.Integer(), nullable=True),
        sa.Column("overlap", sa.Double(), nullable=False),
        sa.Column("order", sa.String(32), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("again", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["assessor_id"], ["users.id"], name="fk_topic_assignments_assessor_id"),
        sa.ForeignKeyConstraint(["second_id"], ["users.id"], name="fk_topic_assignments_second_id"),
        sa.ForeignKeyConstraint(["topic_id"], ["topics.id"], name="fk_topic_assignments_topic_id"),
        sa.PrimaryKeyConstraint("topic_id", name="pk_topic_assignments"),
    )
    op.create_table(
        "pool_runs",
        sa.Column("pool_id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["pool_id"], ["pools.id"], name="fk_pool_runs_pool_id"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_pool_runs_run_id"),
        sa.PrimaryKeyConstraint("pool_id", "run_id", name="pk_pool_runs"),
    )
