"""Reading the journal. `Work.record` writes it."""

from sqlalchemy import func, select

from campaign.db.models.tracks import JournalEntry
from campaign.services.context import Context, TrackWork
from campaign.services.permissions import Action


def entries(
    ctx: Context, track: str | None, *, action: str = "", offset: int = 0, limit: int | None = None
) -> tuple[list[JournalEntry], int]:
    """A page of a track's or the installation's entries whose action starts so, newest first; and their total."""
    with ctx.read(track, Action.MANAGE_TRACK) if track else ctx.read_installation() as work:
        chosen = (
            JournalEntry.track_id == (work.track.id if isinstance(work, TrackWork) else None),
            JournalEntry.action.startswith(action, autoescape=True),
        )
        page = select(JournalEntry).where(*chosen).order_by(JournalEntry.id.desc()).offset(offset).limit(limit)
        return list(work.session.scalars(page)), work.session.scalar(select(func.count()).where(*chosen)) or 0
