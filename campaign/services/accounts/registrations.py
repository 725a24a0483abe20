"""Open registration: anyone may ask to take part with a new team, and an organiser decides."""

from dataclasses import replace

from sqlalchemy import select

from campaign.db.models.credentials import Registration
from campaign.db.models.tracks import Phase, Role, Track
from campaign.errors import InputError, NotFoundError, StateError
from campaign.services import members
from campaign.services.accounts import passwords, sessions, throttle
from campaign.services.accounts.redeeming import found_team, locked_in
from campaign.services.context import Context, Work
from campaign.services.names import checked_name
from campaign.services.permissions import Action

LONGEST_NOTE = 2000
REQUESTS_FROM_ADDRESS = 20


def open_track(ctx: Context, track: str) -> Track:
    """The track, if it takes registrations."""
    with ctx.read_installation(admin=False) as work:
        return _open_track(work, track)


def register(
    ctx: Context, track: str, team: str, *, note: str = "", name: str = "", password: str = "", address: str = ""
) -> str | None:
    """Ask to take part. A visitor gets an account, with no role yet, and the secret of a session."""
    open_track(ctx, track)
    team = checked_name(team, "team's name")
    if len(note) > LONGEST_NOTE:
        raise InputError(f"The note is longer than {LONGEST_NOTE:,} characters", "Shorten it")
    throttle.count_attempt(ctx, {f"register {address}": REQUESTS_FROM_ADDRESS})
    password_hash = "" if ctx.user_id else passwords.hashed(password)
    with ctx.write_installation(admin=False) as whole:
        work = locked_in(whole, _open_track(whole, track))
        if work.team_id:
            raise StateError(f"You already take part in {track}")
        user = work.user or passwords.create_account(work, name, password_hash)
        if work.user is None:
            members.mark_stranger(work, user, True)
        work.session.merge(
            Registration(track_id=work.track.id, user_id=user.id, team=team, note=note, created_at=work.now)
        )
        replace(work, user=user).record("registration.ask", f"{user.name} asked to take part as {team}")
        return None if ctx.user_id else sessions.begin(work, user)


def own(ctx: Context) -> list[Registration]:
    """The caller's requests that await a decision."""
    with ctx.database.read() as session:
        return list(session.scalars(select(Registration).where(Registration.user_id == ctx.user_id)))


def pending(ctx: Context, track: str) -> list[Registration]:
    with ctx.read(track, Action.MANAGE_TRACK) as work:
        asked = select(Registration).where(Registration.track_id == work.track.id)
        return list(work.session.scalars(asked.order_by(Registration.created_at)))


def decide(ctx: Context, track: str, name: str, *, approve: bool, team: str | None = None) -> None:
    """Approve a request, under another team name if one is given, or decline it."""
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        user = members.find_user(work.session, name)
        asked = user and work.session.get(Registration, (work.track.id, user.id))
        if not asked:
            raise NotFoundError(f"{name} has no request waiting", "It may have been decided already")
        work.session.delete(asked)
        if approve:
            members.mark_stranger(work, asked.user, False)
            members.grant(work, asked.user, Role.PARTICIPANT, found_team(work, team or asked.team))
        work.record("registration.decide", f"{'Approved' if approve else 'Declined'} the request of {asked.user.name}")


def _open_track(work: Work, name: str) -> Track:
    takes_requests = Track.open_registration & Track.phase.in_([Phase.DRAFT, Phase.OPEN])
    if track := work.session.scalar(select(Track).where(Track.name == name, takes_requests)):
        return track
    raise NotFoundError(f"No track named {name!r} takes registrations", "Ask its organisers for an invitation")
