"""What a page needs to know of its caller before it offers them anything."""

from dataclasses import dataclass

from sqlalchemy import select

from campaign.db.models.tracks import Phase, Role, Track
from campaign.services import members, runs, terms, tracks
from campaign.services.context import Context
from campaign.services.permissions import Action, phases_for


@dataclass(frozen=True)
class Standing:
    """A track and the caller's roles in it, kept after the transaction so that a page can choose what to offer."""

    track: Track
    roles: frozenset[Role]
    team_id: int | None

    def may(self, action: Action) -> bool:
        return self.track.phase in phases_for(action, self.roles)

    @property
    def guidelines(self) -> str | None:
        """None while they are the organisers' draft."""
        is_shown = self.track.phase is not Phase.DRAFT or self.may(Action.MANAGE_TRACK)
        return self.track.guidelines if is_shown else None


def in_track(ctx: Context, track: str, action: Action) -> Standing:
    """The standing of a caller who may do `action`; anyone else is refused."""
    with ctx.read(track, action) as work:
        return Standing(work.track, work.roles, work.team_id)


def must_accept_terms(ctx: Context, track: str) -> bool:
    with ctx.read(track, Action.VIEW_TRACK) as work:
        return work.track.phase is not Phase.PUBLIC and terms.is_pending(work)


def why_closed(ctx: Context, track: str) -> str | None:
    """Why the caller's team can no longer submit or change runs, if it cannot."""
    with ctx.read(track, Action.VIEW_TEAM) as work:
        return runs.why_closed(work, members.get_team(work) if work.team_id else None)


def usable_collections(ctx: Context) -> list[str]:
    """The names of the collections that the caller may give a track."""
    with ctx.read_installation(admin=False) as work:
        return [collection.name for collection in tracks.usable_collections(work)]


def check_database(ctx: Context) -> None:
    """Raise StorageError unless the database answers."""
    with ctx.database.read() as session:
        session.execute(select(Track.id).limit(1))
