"""Making and revoking the secret links that stand in for e-mail. Each is shown once; `redeeming` uses them."""

from datetime import timedelta
from typing import Any

from sqlalchemy import delete, exists, select

from campaign.db.models.credentials import Link, LinkKind
from campaign.db.models.tracks import Role
from campaign.db.models.users import User
from campaign.errors import ForbiddenError, InputError, NotFoundError
from campaign.services import members
from campaign.services.accounts.custody import is_in_custody
from campaign.services.accounts.secrets import digest, new_secret
from campaign.services.context import Context, TrackWork, Work
from campaign.services.names import LONGEST
from campaign.services.permissions import Action

LIFETIMES = {
    LinkKind.SETUP: timedelta(days=1),
    LinkKind.INVITATION: timedelta(days=14),
    LinkKind.JOIN: timedelta(days=30),
    LinkKind.PASSWORD: timedelta(days=3),
    LinkKind.SIGN_IN: timedelta(days=1),
}


def address(root: str, secret: str) -> str:
    """The link itself, under a server's address."""
    return f"{root.rstrip('/')}/link/{secret}"


def has_administrator(work: Work) -> bool:
    return bool(work.session.scalar(select(exists().where(User.is_admin, User.password_hash.is_not(None)))))


def setup_link(ctx: Context) -> str | None:
    """A link that makes the first administrator, unless there is one who can sign in."""
    with ctx.write_installation() as work:
        return None if has_administrator(work) else _issue(work, LinkKind.SETUP)


def sign_in_link(ctx: Context, name: str) -> str:
    """The demo's way in without a password. It works until it expires, so that one browser can change roles."""
    with ctx.write_installation() as work:
        user = members.get_user(work.session, name)
        work.record("link.sign_in", f"Made a sign-in link for {user.name}")
        return _issue(work, LinkKind.SIGN_IN, user_id=user.id)


def password_link(ctx: Context, name: str, track: str | None = None, role: Role | None = None) -> str:
    """Lets someone reset their password, or claim a name that has no login and take `role` with it.

    Without a track it is for administrators.
    """
    if role is Role.PARTICIPANT:
        raise InputError("A participant takes part through a team", "Send them an invitation to it")
    with ctx.write(track, Action.MANAGE_TRACK) if track else ctx.write_installation() as work:
        user = members.get_user(work.session, name) if work.is_admin else members.find_user(work.session, name)
        if user and user is work.user:
            # Otherwise a borrowed session could change the password without knowing it.
            raise ForbiddenError("You cannot make a password link for yourself", "Change it on your account page")
        if user is None or not is_in_custody(work.session, user, work.user):
            raise ForbiddenError(
                f"You can make a password link only for someone who belongs to your own tracks alone, and {name} "
                "does not",
                "Ask an administrator",
            )
        work.session.execute(delete(Link).where(Link.user_id == user.id, Link.kind == LinkKind.PASSWORD))
        work.record("link.password", f"Made a password link for {user.name}")
        return _issue(work, LinkKind.PASSWORD, user_id=user.id, role=role)


def invite(ctx: Context, track: str, role: Role, team: str | None = None, note: str = "") -> str:
    """A link that gives one person a role. A participant who is invited to no team founds their own."""
    if team and role is not Role.PARTICIPANT:
        raise InputError("Only a participant has a team", "Leave the team empty, or invite a participant")
    if len(note) > LONGEST:
        raise InputError(f"The note is longer than {LONGEST} characters", "Shorten it")
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        chosen = members.ensure_team(work, team) if team else None
        work.record("link.invite", f"Made an invitation for the role of {role}" + (f" in {team}" if team else ""))
        return _issue(work, LinkKind.INVITATION, role=role, team_id=chosen and chosen.id, note=note)


def join_link(ctx: Context, track: str, team: str | None = None) -> str:
    """A link by which anyone can join the team. The team's earlier one stops working."""
    with ctx.write(track, Action.VIEW_TEAM) as work:
        found = members.get_team(work, team)
        work.session.execute(delete(Link).where(Link.team_id == found.id, Link.kind == LinkKind.JOIN))
        work.record("link.join", f"Made a join link for {found.name}")
        return _issue(work, LinkKind.JOIN, role=Role.PARTICIPANT, team_id=found.id)


def outstanding(ctx: Context, track: str) -> list[Link]:
    """The track's unexpired links for an organiser; their team's join link for a participant."""
    with ctx.read(track, Action.VIEW_TEAM) as work:
        return _outstanding(work)


def revoke(ctx: Context, track: str, link_id: int) -> None:
    with ctx.write(track, Action.VIEW_TEAM) as work:
        link = next((each for each in _outstanding(work) if each.id == link_id), None)
        if link is None:
            raise NotFoundError("There is no such link", "It may have been used or revoked already")
        work.session.execute(delete(Link).where(Link.id == link.id))
        work.record("link.revoke", f"Revoked a link ({link.kind})")


def _outstanding(work: TrackWork) -> list[Link]:
    links = select(Link).where(Link.track_id == work.track.id, Link.expires_at > work.now).order_by(Link.id.desc())
    if not work.may(Action.MANAGE_TRACK):
        links = links.where(Link.kind == LinkKind.JOIN, Link.team_id == work.team_id)
    return list(work.session.scalars(links))


def _issue(work: Work, kind: LinkKind, **fields: Any) -> str:
    secret = new_secret()
    link = Link(digest=digest(secret), kind=kind, expires_at=work.now + LIFETIMES[kind], **fields)
    link.issuer_id = work.user.id if work.user else None
    link.track_id = work.track.id if isinstance(work, TrackWork) else None
    work.session.add(link)
    return secret
