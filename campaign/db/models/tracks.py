"""Tracks with their topics, teams, roles and journal."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from campaign.db.models.base import Base
from campaign.db.models.collections import Collection
from campaign.db.models.users import User


class Phase(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"
    RELEASED = "released"
    PUBLIC = "public"


class Role(StrEnum):
    ORGANISER = "organiser"
    PARTICIPANT = "participant"
    ASSESSOR = "assessor"


class Track(Base):
    """The columns from `title` on are the fields of `services.track_settings.TrackSettings`, which explains them."""

    __tablename__ = "tracks"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    phase: Mapped[Phase] = mapped_column(default=Phase.DRAFT)
    created_at: Mapped[datetime]
    collection_id: Mapped[int | None] = mapped_column(ForeignKey("collections.id"))
    title: Mapped[str]
    guidelines: Mapped[str]
    data_agreement: Mapped[str]
    grades: Mapped[list[Any]]
    relevant_from: Mapped[int]
    grade_rule: Mapped[str]
    trec_eval: Mapped[int]
    measures: Mapped[list[Any]]
    topic_fields: Mapped[list[Any]]
    questions: Mapped[list[Any]]
    max_depth: Mapped[int]
    max_runs: Mapped[int | None]
    pool_depth: Mapped[int]
    timezone: Mapped[str]
    deadline: Mapped[datetime | None]
    open_registration: Mapped[bool]
    public_runs: Mapped[bool]

    collection: Mapped[Collection | None] = relationship(lazy="joined")

    @property
    def scale(self) -> dict[int, str]:
        """Each grade's label, lowest grade first."""
        return {grade["value"]: grade["label"] for grade in self.grades}


class Topic(Base):
    __tablename__ = "topics"
    __table_args__ = (UniqueConstraint("track_id", "key"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"))
    # The id as it was loaded, which every output uses, and as it is matched: without leading zeros if all digits.
    name: Mapped[str]
    key: Mapped[str]
    position: Mapped[int]
    fields: Mapped[dict[str, Any]]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    primary_assessor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    left_out: Mapped[bool] = mapped_column(default=False)
    # Set when the wording changes after the first judgment, for its assessors to see.
    reworded_at: Mapped[datetime | None]


class Team(Base):
    __tablename__ = "teams"
    __table_args__ = (UniqueConstraint("track_id", "key"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"))
    name: Mapped[str]
    key: Mapped[str]
    # An extension: this team's own deadline, where it is later than the track's.
    deadline: Mapped[datetime | None]


class Membership(Base):
    """A role that someone holds in a track; a participant holds it through one team."""

    __tablename__ = "memberships"

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    role: Mapped[Role] = mapped_column(primary_key=True)
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"))

    user: Mapped[User] = relationship(lazy="joined")
    team: Mapped[Team | None] = relationship(lazy="joined")


class Acceptance(Base):
    """Someone accepted a track's data agreement, in the wording that has this SHA-256."""

    __tablename__ = "acceptances"

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    sha256: Mapped[str] = mapped_column(primary_key=True)
    accepted_at: Mapped[datetime]


class JournalEntry(Base):
    """Who changed what. It is written in the change's own transaction and never altered."""

    __tablename__ = "journal"

    id: Mapped[int] = mapped_column(primary_key=True)
    track_id: Mapped[int | None] = mapped_column(ForeignKey("tracks.id"), index=True)
    at: Mapped[datetime]
    actor: Mapped[str]
    action: Mapped[str]
    summary: Mapped[str]
    details: Mapped[dict[str, Any]]
