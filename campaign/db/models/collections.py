"""Collections and their documents."""

from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base


class Collection(Base):
    __tablename__ = "collections"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    partial: Mapped[bool] = mapped_column(default=False)
