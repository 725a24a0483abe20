"""Releases. Nothing in one ever changes, except that one made for the teams may later go public."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base


class Release(Base):
    __tablename__ = "releases"
    __table_args__ = (UniqueConstraint("track_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"))
    number: Mapped[int]
    created_at: Mapped[datetime]
    public_at: Mapped[datetime | None]
    note: Mapped[str]
    # The version of Campaign that computed it.
    version: Mapped[str]
    sha256: Mapped[str]


class ReleaseContent(Base):
    """What the release froze, in the format of `services.results.frozen`. `Release.sha256` is its checksum."""

    __tablename__ = "release_contents"

    release_id: Mapped[int] = mapped_column(ForeignKey("releases.id"), primary_key=True)
    content: Mapped[bytes]
