"""The last pool simulation that was run from a track's pages."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from campaign.db.models.base import Base


class KeptSimulation(Base):
    __tablename__ = "kept_simulations"

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), primary_key=True)
    made_at: Mapped[datetime]
    content: Mapped[dict[str, Any]]
