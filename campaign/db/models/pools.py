"""Pools, and who is to judge each of their pairs."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import BigInteger, CheckConstraint, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base


class Order(StrEnum):
    ID = "id"
    RANDOM = "random"


class Pool(Base):
    """One build. A track's pool is the union of its builds, so a later one only ever adds pairs."""

    __tablename__ = "pools"

    id: Mapped[int] = mapped_column(primary_key=True)
    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), index=True)
    strategy: Mapped[str]
    depth: Mapped[int]
    runs_per_team: Mapped[int | None]
    budget: Mapped[int | None]
    seed: Mapped[int] = mapped_column(BigInteger)
    created_at: Mapped[datetime]


class PoolRun(Base):
    __tablename__ = "pool_runs"

    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)


class PoolTopic(Base):
    """A build covers even a topic that no run answers, and such a topic can still be removed."""

    __tablename__ = "pool_topics"

    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"), primary_key=True)
    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True, index=True)


class LiveTopic(Base):
    """A topic whose pool an adaptive strategy extends as judgments come in, by `remaining` more pairs."""

    __tablename__ = "live_topics"

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True)
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"))
    remaining: Mapped[int]


class LiveCandidates(Base):
    """What the strategy chooses from, so that a choice reads no run. Apart from the row that each choice rewrites."""

    __tablename__ = "live_candidates"

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True)
    content: Mapped[bytes]


class PoolPair(Base):
    __tablename__ = "pool_pairs"
    __table_args__ = ({"sqlite_with_rowid": False},)

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"), primary_key=True)
    document: Mapped[str] = mapped_column(primary_key=True)
    pool_id: Mapped[int] = mapped_column(ForeignKey("pools.id"))


class TopicAssignment(Base):
    """Who judges a topic and how, kept so that pairs pooled later are handed out in the same way."""

    __tablename__ = "topic_assignments"

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"), primary_key=True)
    assessor_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    second_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    overlap: Mapped[float]
    order: Mapped[Order]
    seed: Mapped[int] = mapped_column(BigInteger)
    # Whether pairs that had a grade before they were handed out are judged again.
    again: Mapped[bool]


class Assignment(Base):
    """One of a pair's two seats. The keys are the overlap limit: no race can seat a third assessor, or one twice."""

    __tablename__ = "assignments"
    __table_args__ = (
        CheckConstraint("seat IN (1, 2)", "seat"),
        Index(None, "topic_id", "document", "assessor_id", unique=True),
        Index("ix_assignments_queue", "assessor_id", "topic_id", "done", "skipped", "position", "document"),
        {"sqlite_with_rowid": False},
    )

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"), primary_key=True)
    document: Mapped[str] = mapped_column(primary_key=True)
    seat: Mapped[int] = mapped_column(primary_key=True)
    # None while the seat waits for someone who is able to judge the pair.
    assessor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    done: Mapped[bool]
    # 0, or when it was put off, in milliseconds since 1970.
    skipped: Mapped[int] = mapped_column(BigInteger)
    position: Mapped[int] = mapped_column(BigInteger)


class Handover(Base):
    """Someone once held this seat. A grade of theirs that is still on its way counts if the seat is not yet done."""

    __tablename__ = "handovers"

    topic_id: Mapped[int] = mapped_column(ForeignKey("topics.id"), primary_key=True)
    document: Mapped[str] = mapped_column(primary_key=True)
    assessor_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    seat: Mapped[int]
