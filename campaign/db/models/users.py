"""People. One who has no password has no login, as an assessor whose judgments were imported."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base


class User(Base):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    # The name folded, so that two names cannot differ by letter case alone.
    key: Mapped[str] = mapped_column(unique=True)
    email: Mapped[str | None]
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]
