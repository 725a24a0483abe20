"""Whose accounts an organiser may hand out. Whoever holds a password link can become that person."""

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from campaign.db.models.credentials import Origin, Registration
from campaign.db.models.judgments import Import, Judgment
from campaign.db.models.tracks import Membership, Role, Topic
from campaign.db.models.users import User


def is_in_custody(session: Session, user: User, keeper: User | None) -> bool:
    """Whether `keeper` (None for the operator) could gain nothing by becoming `user`.

    That holds if the account was made in a track that they organise, and has never had a part in any other.
    """
    if keeper is None or keeper.is_admin:
        return True
    organised = select(Membership.track_id).where(Membership.user_id == keeper.id, Membership.role == Role.ORGANISER)
    origin = session.scalar(select(Origin.track_id).where(Origin.user_id == user.id))
    parts = union(
        select(Membership.track_id).where(Membership.user_id == user.id),
        select(Registration.track_id).where(Registration.user_id == user.id),
        select(Import.track_id).where(Import.assessor_id == user.id),
        select(Topic.track_id).where(Topic.author_id == user.id),
        select(Topic.track_id).where(Topic.id.in_(select(Judgment.topic_id).where(Judgment.assessor_id == user.id))),
    )
    return not user.is_admin and {origin, *session.scalars(parts)} <= set(session.scalars(organised))
