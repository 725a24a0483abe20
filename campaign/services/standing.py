"""Where a caller stands: in one track, and on the installation's front page."""

from dataclasses import dataclass

from sqlalchemy import or_, select

from campaign.db.models.tracks import Membership, Phase, Role, Track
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


def in_track(ctx: Context, track: str, action: Action) -> Standing:
    """The standing of a caller who may do `action`; anyone else is refused."""
    with ctx.read(track, action) as work:
        return Standing(work.track, work.roles, work.team_id)


def everywhere(ctx: Context) -> list[Standing]:
    """Every track that the caller may see, newest first."""
    with ctx.read_installation(admin=False) as work:
        held = work.session.scalars(select(Membership).where(Membership.user_id == ctx.user_id)).all()
        query = select(Track).order_by(Track.id.desc())
        if not work.is_admin:
            query = query.where(or_(Track.phase == Phase.PUBLIC, Track.id.in_({each.track_id for each in held})))
        standings = []
        for track in work.session.scalars(query):
            teams = {each.role: each.team_id for each in held if each.track_id == track.id}
            roles = {*teams, Role.ORGANISER} if work.is_admin else set(teams)
            standings.append(Standing(track, frozenset(roles), teams.get(Role.PARTICIPANT)))
        return standings


def check_database(ctx: Context) -> None:
    """Raise StorageError unless the database answers."""
    with ctx.database.read() as session:
        session.execute(select(Track.id).limit(1))
