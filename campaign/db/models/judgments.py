"""Judgments, which are only ever added, and the official grades that follow from them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base

_KEYED = text("key IS NOT NULL")
_MADE_HERE = text("import_id IS NULL")


class Basis(StrEnum):
    """Whose grade the official one is."""

    ADJUDICATOR = "adjudicator"
    PRIMARY = "primary"
    UNANIMOUS = "unanimous"
    MAJORITY = "majority"


class Import(Base):
    """A file of judgments, taken in as one batch. Retracting it leaves its rows in place but without effect."""

    __tablename__ = "imports"

    id: Mapped[int] = mapped_column(primary_key=True)
    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), index=True)
    assessor_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    model: Mapped[bool]
    file_name: Mapped[str]
    judgments: Mapped[int]
    changed: Mapped[int]
    imported_at: Mapped[datetime]
    retracted_at: Mapped[datetime | None]


class Judgment(Base):
    """What someone said of a pair. Their latest counts. With no grade it is "cannot judge" or takes one back."""

    __tablename__ = "judgments"
    __table_args__ = (
        Index("ix_judgments_pair", "topic_id", "document", "assessor_id", "id"),
        Index("ix_judgments_recent", "assessor_id", "id", sqlite_where=_MADE_HERE, postgresql_where=_MADE_HERE),
        Index(None, "assessor_id", "key", unique=True, sqlite_where=_KEYED, postgresql_where=_KEYED),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"))
    document: Mapped[str]
    # None only for a ruling made at the command line.
    assessor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    grade: Mapped[int | None]
    cannot_judge: Mapped[bool] = mapped_column(default=False)
    # An organiser's ruling, which stands apart from any grade that they gave as an assessor.
    adjudication: Mapped[bool] = mapped_column(default=False)
    import_id: Mapped[int | None] = mapped_column(ForeignKey("imports.id"))
    note: Mapped[str | None]
    passages: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    seconds: Mapped[float | None]
    # The client's name for the save, and its place among this assessor's saves: what makes a retry harmless.
    key: Mapped[str | None]
    order: Mapped[int | None] = mapped_column(BigInteger)
    # For an undo, the judgment that it takes back.
    undoes_id: Mapped[int | None]
    at: Mapped[datetime]


class OfficialGrade(Base):
    """A pair that has a grade that counts. `services.grades` rewrites the row in the transaction of each change."""

    __tablename__ = "official_grades"
    __table_args__ = ({"sqlite_with_rowid": False},)

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"), primary_key=True)
    document: Mapped[str] = mapped_column(primary_key=True)
    # None where the grades differ and no rule decides between them.
    grade: Mapped[int | None]
    basis: Mapped[Basis | None]
    disagreement: Mapped[bool]


class ModelSource(Base):
    """An assessor whose labels in this track are a model's. They reach the official grades only if `counted`."""

    __tablename__ = "model_sources"

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), primary_key=True)
    assessor_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    counted: Mapped[bool]


class NamedPrimary(Base):
    """The organiser's choice of a topic's primary assessor, which no assignment or import overrides."""

    __tablename__ = "named_primaries"

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"), primary_key=True)
    assessor_id: Mapped[int] = mapped_column(ForeignKey("users.id"))


class HighlightTerms(Base):
    """The words that an assessor wants marked in a topic's documents."""

    __tablename__ = "highlight_terms"

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"), primary_key=True)
    assessor_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    terms: Mapped[list[Any]]
