"""Using a secret link. Its issuer's right to make it is checked again, since roles change while a link waits."""

from dataclasses import replace

from sqlalchemy import select

from campaign.db.models.credentials import Link, LinkKind
from campaign.db.models.tracks import Role, Team, Track
from campaign.db.models.users import User
from campaign.errors import InputError, NotFoundError
from campaign.services import members
from campaign.services.accounts import passwords, sessions
from campaign.services.accounts.custody import is_in_custody
from campaign.services.accounts.links import has_administrator
from campaign.services.accounts.secrets import digest
from campaign.services.context import Context, TrackWork, Work
from campaign.services.permissions import Action


def describe(ctx: Context, secret: str) -> Link:
    """What a link offers. Looking does not use it up, as chat and mail programs open links by themselves."""
    with ctx.read_installation(admin=False) as work:
        return _valid(work, secret)


def redeem(ctx: Context, secret: str, *, name: str = "", password: str = "", team: str = "") -> str | None:
    """Do what the link offers. Gives a new session's secret, unless the caller's own account took a role."""
    kind = describe(ctx, secret).kind
    keeps_account = ctx.user_id is not None and kind in (LinkKind.INVITATION, LinkKind.JOIN)
    password_hash = "" if keeps_account or kind is LinkKind.SIGN_IN else passwords.hashed(password)
    with ctx.write_installation(admin=False) as whole:
        link = _valid(whole, secret)
        work = locked_in(whole, link.track) if link.track else whole
        if kind not in (LinkKind.JOIN, LinkKind.SIGN_IN):
            work.session.delete(link)
            work.session.flush()
        user = (
            link.user or (work.user if keeps_account else None) or passwords.create_account(work, name, password_hash)
        )
        work = replace(work, user=user)
        if kind is LinkKind.SETUP:
            user.is_admin = True
            work.record("user.admin", f"{user.name} is the first administrator")
        elif kind is LinkKind.PASSWORD:
            passwords.store(work, user, password_hash)
        if link.role and isinstance(work, TrackWork):
            members.mark_stranger(work, user, False)
            founds_team = link.role is Role.PARTICIPANT and link.team is None
            members.grant(work, user, link.role, found_team(work, team) if founds_team else link.team)
        return None if keeps_account else sessions.begin(work, user)


def locked_in(work: Work, track: Track) -> TrackWork:
    """The transaction as one of the track's writers, for a caller who has no role there yet."""
    work.session.execute(select(Track.id).where(Track.id == track.id).with_for_update(key_share=True))
    return work.on(track)


def found_team(work: TrackWork, name: str) -> Team:
    """A new team. Naming one that exists must not be a way into it."""
    if members.find_team(work, name):
        raise InputError(f"There is already a team named {name!r}", "Choose another name, or ask it for its join link")
    return members.ensure_team(work, name)


def _valid(work: Work, secret: str) -> Link:
    link = work.session.scalar(select(Link).where(Link.digest == digest(secret), Link.expires_at > work.now))
    if link is None or not _still_stands(work, link):
        raise NotFoundError("This link has been used, has expired or was revoked", "Ask whoever sent it for a new one")
    return link


def _still_stands(work: Work, link: Link) -> bool:
    if link.kind is LinkKind.SETUP:
        return not has_administrator(work)
    issuer = work.session.get(User, link.issuer_id) if link.issuer_id else None
    if link.user and not is_in_custody(work.session, link.user, issuer):
        return False
    if issuer is None or link.track is None:
        return True
    theirs = replace(work, user=issuer, is_admin=issuer.is_admin).on(link.track)
    return theirs.may(Action.MANAGE_TRACK) or (link.kind is LinkKind.JOIN and theirs.team_id == link.team_id)
