"""Long work started from a browser. Its progress is stored so that any server process can show it."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base


class JobState(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(Base):
    __tablename__ = "jobs"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    title: Mapped[str]
    state: Mapped[JobState]
    # What is being done, or the outcome once it is done.
    message: Mapped[str]
    done: Mapped[int] = mapped_column(BigInteger, default=0)
    total: Mapped[int | None] = mapped_column(BigInteger)
    problems: Mapped[list[Any]] = mapped_column(default=list)
    # The pages to go on to after a success and to return to after a failure.
    next_page: Mapped[str]
    previous_page: Mapped[str]
    # When its process last showed that it is alive.
    seen_at: Mapped[datetime]
