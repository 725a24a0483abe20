"""Collections and their documents.

A load first stores its documents in blocks, where nothing sees them. Only when all its input has proved sound does it
write the rows of `documents`, which make them part of the collection.
"""

from typing import Any

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base


class Collection(Base):
    __tablename__ = "collections"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    partial: Mapped[bool] = mapped_column(default=False)
    document_count: Mapped[int] = mapped_column(BigInteger, default=0)
    text_count: Mapped[int] = mapped_column(BigInteger, default=0)
    byte_count: Mapped[int] = mapped_column(BigInteger, default=0)
    # How many documents have each number of tokens.
    lengths: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True)


class Load(Base):
    """One `collection load` or `fill`, with how far it has come."""

    __tablename__ = "collection_loads"

    id: Mapped[int] = mapped_column(primary_key=True)
    collection_id: Mapped[int] = mapped_column(ForeignKey("collections.id"), index=True)
    # `reading`, `indexing` or `discarding`; None once it has finished.
    stage: Mapped[str | None]
    is_fill: Mapped[bool]
    paths: Mapped[list[Any]]
    options: Mapped[dict[str, Any]]
    # Equal for the same options on the same unchanged files, which is when a load can be resumed.
    fingerprint: Mapped[str]
    # Whoever takes a load over changes this, which stops the process that had it.
    owner: Mapped[str]
    files_read: Mapped[int] = mapped_column(default=0)
    chunks_read: Mapped[int] = mapped_column(default=0)
    documents_added: Mapped[int] = mapped_column(BigInteger, default=0)
    # What reading left out, up to a limit, and how many broken records there were in all.
    problems: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    broken_count: Mapped[int] = mapped_column(BigInteger, default=0)


class Block(Base):
    """Documents of one file, compressed together."""

    __tablename__ = "document_blocks"

    id: Mapped[int] = mapped_column(primary_key=True)
    load_id: Mapped[int] = mapped_column(ForeignKey("collection_loads.id"), index=True)
    file: Mapped[str]
    layout: Mapped[str]
    listing: Mapped[bytes]
    content: Mapped[bytes | None]


class Document(Base):
    __tablename__ = "documents"
    __table_args__ = ({"sqlite_with_rowid": False},)

    # There are no foreign keys here: PostgreSQL checks them row by row, and deleting a block would scan this table.
    collection_id: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    # The last three are None where only the id is kept.
    block_id: Mapped[int | None]
    position: Mapped[int | None]
    checksum: Mapped[int | None] = mapped_column(BigInteger)
