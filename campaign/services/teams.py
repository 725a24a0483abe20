"""Teams as their organisers manage them: the list, and extensions of the deadline."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import func, select

from campaign.db.models.runs import Run, RunStatus
from campaign.db.models.tracks import Membership, Team, Track
from campaign.db.models.users import User
from campaign.errors import InputError, StateError
from campaign.services import deadlines, members
from campaign.services.context import Context, TrackWork
from campaign.services.permissions import Action


@dataclass(frozen=True)
class TeamView:
    """`deadline` is the one that holds for this team."""

    id: int
    name: str
    members: list[str]
    runs: int
    deadline: datetime | None
    extended: bool


def deadline_of(track: Track, team: Team | None) -> datetime | None:
    """An extension only ever gives a team more time."""
    return max(track.deadline, team.deadline) if track.deadline and team and team.deadline else track.deadline


def add_team(ctx: Context, track: str, name: str) -> Team:
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        if members.find_team(work, name):
            raise StateError(f"{track} already has a team named {name!r}", "Choose another name")
        return members.ensure_team(work, name)


def list_teams(ctx: Context, track: str) -> list[TeamView]:
    """Every team for an organiser; their own for a participant."""
    with ctx.read(track, Action.VIEW_TEAM) as work:
        return team_views(work)


def team_views(work: TrackWork) -> list[TeamView]:
    session, track = work.session, work.track
    people: dict[int | None, list[str]] = {}
    held = select(Membership.team_id, User.name).join(User).where(Membership.track_id == track.id)
    for team_id, name in session.execute(held.order_by(User.key)):
        people.setdefault(team_id, []).append(name)
    current = select(Run.team_id, func.count()).where(Run.track_id == track.id, Run.status == RunStatus.CURRENT)
    runs = dict(session.execute(current.group_by(Run.team_id)).all())
    return [
        TeamView(team.id, team.name, people.get(team.id, []), runs.get(team.id, 0), due, due != track.deadline)
        for team in session.scalars(select(Team).where(Team.track_id == track.id).order_by(Team.key))
        if work.may(Action.VIEW_ALL_RUNS) or team.id == work.team_id
        for due in [deadline_of(track, team)]
    ]


def extend(ctx: Context, track: str, team: str, until: str | date | None) -> str:
    """Give a team its own later deadline, or with None take it away. Returns what was journalled."""
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        found, zone = members.get_team(work, team), work.track.timezone
        found.deadline = deadlines.parse(until, zone) if until else None
        if found.deadline is None:
            summary = f"{found.name} has no extension"
        elif work.track.deadline is None:
            raise StateError(f"{track} has no deadline to extend", "Set one first")
        elif found.deadline <= work.track.deadline:
            due = deadlines.shown(work.track.deadline, zone)
            raise InputError(f"An extension must be later than the track's deadline, {due}", "Choose a later time")
        else:
            summary = f"{found.name} may submit until {deadlines.shown(found.deadline, zone)}"
        work.record("team.extend", summary)
        return summary
