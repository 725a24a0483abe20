"""Collections and their documents."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("document_count", sa.BigInteger(), nullable=False),
        sa.Column("text_count", sa.BigInteger(), nullable=False),
        sa.Column("byte_count", sa.BigInteger(), nullable=False),
        sa.Column("lengths", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_collections"),
        sa.UniqueConstraint("name", name="uq_collections_name"),
    )
    op.create_table(
        "documents",
        sa.Column("collection_id", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("block_id", sa.Integer(), nullable=True),
        sa.Column("position", sa.Integer(), nullable=True),
        sa.Column("checksum", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("collection_id", "id", name="pk_documents"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "collection_loads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection_id", sa.Integer(), nullable=False),
        sa.Column("stage", TEXT, nullable=True),
        sa.Column("is_fill", sa.Boolean(), nullable=False),
        sa.Column("paths", sa.JSON(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("owner", TEXT, nullable=False),
        sa.Column("files_read", sa.Integer(), nullable=False),
        sa.Column("chunks_read", sa.Integer(), nullable=False),
        sa.Column("documents_added", sa.BigInteger(), nullable=False),
        sa.Column("problems", sa.JSON(), nullable=False),
        sa.Column("broken_count", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], name="fk_collection_loads_collection_id"),
        sa.PrimaryKeyConstraint("id", name="pk_collection_loads"),
    )
    op.create_index("ix_collection_loads_collection_id", "collection_loads", ["collection_id"], unique=False)
    op.create_table(
        "document_blocks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("file", TEXT, nullable=False),
        sa.Column("layout", TEXT, nullable=False),
        sa.Column("listing", sa.LargeBinary(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["load_id"], ["collection_loads.id"], name="fk_document_blocks_load_id"),
        sa.PrimaryKeyConstraint("id", name="pk_document_blocks"),
    )
    op.create_index("ix_document_blocks_load_id", "document_blocks", ["load_id"], unique=False)
