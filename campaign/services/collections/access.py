"""Who may change a collection, which belongs to no one track."""

from sqlalchemy import select

from campaign.db.models.collections import Collection
from campaign.db.models.tracks import Membership, Role, Track
from campaign.errors import ForbiddenError
from campaign.services.context import Work


def require_organiser(work: Work, collection: Collection | None = None) -> None:
    """Allow an administrator, or an organiser who also organises every track that uses the collection."""
    if work.is_admin:
        return
    roles = select(Membership.track_id).where(Membership.role == Role.ORGANISER)
    organised = set(work.session.scalars(roles.where(Membership.user_id == work.user.id))) if work.user else set()
    if not organised:
        raise ForbiddenError("Only an organiser or an administrator can do this")
    if collection and not organised.issuperset(tracks_using(work, collection)):
        raise ForbiddenError(f"The collection {collection.name} is used by a track that you do not organise")


def tracks_using(work: Work, collection: Collection) -> list[int]:
    return list(work.session.scalars(select(Track.id).where(Track.collection_id == collection.id)))
