"""Everyone in the installation, and those in a track who cannot sign in yet."""

from sqlalchemy import select

from campaign.db.models.judgments import Import
from campaign.db.models.tracks import Membership, Topic, Track
from campaign.db.models.users import User
from campaign.errors import StateError
from campaign.services import members
from campaign.services.context import Context
from campaign.services.permissions import Action


def everyone(ctx: Context) -> list[tuple[User, list[str]]]:
    """Each person with their roles, such as `assessor of dl19`."""
    with ctx.read_installation() as work:
        roles: dict[int, list[str]] = {}
        held = select(Membership.user_id, Membership.role, Track.name).join(Track).order_by(Track.name, Membership.role)
        for user_id, role, track in work.session.execute(held):
            roles.setdefault(user_id, []).append(f"{role} of {track}")
        return [(user, roles.get(user.id, [])) for user in work.session.scalars(select(User).order_by(User.key))]


def has_login(ctx: Context, name: str) -> bool:
    with ctx.read_installation() as work:
        return members.get_user(work.session, name).password_hash is not None


def set_administrator(ctx: Context, name: str, is_admin: bool) -> None:
    with ctx.write_installation() as work:
        user = members.get_user(work.session, name)
        if user is work.user and not is_admin:
            raise StateError("You cannot give up being an administrator yourself", "Ask another to do it")
        members.set_admin(work, user, is_admin)


def named_only(ctx: Context, track: str) -> list[User]:
    """People without a login or a role in the track who wrote its topics, or whose judgments were imported."""
    with ctx.read(track, Action.MANAGE_TRACK) as work:
        imported = select(Import.assessor_id).where(Import.track_id == work.track.id, ~Import.model)
        authors = select(Topic.author_id).where(Topic.track_id == work.track.id)
        holders = select(Membership.user_id).where(Membership.track_id == work.track.id)
        named = select(User).where(User.id.in_(imported) | User.id.in_(authors), User.id.not_in(holders))
        return list(work.session.scalars(named.where(User.password_hash.is_(None)).order_by(User.key)))
