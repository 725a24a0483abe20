"""A track's data agreement, which a participant accepts before they see topics or submit."""

import hashlib

from campaign.db.models.tracks import Acceptance, Phase, Role
from campaign.errors import ForbiddenError, StateError
from campaign.services.context import Context, TrackWork
from campaign.services.permissions import Action


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def accept(ctx: Context, track: str, shown: str) -> None:
    """Record that the caller accepts the agreement. `shown` is the `digest` of the wording that they read."""
    with ctx.write(track, Action.VIEW_TEAM) as work:
        if shown != digest(work.track.data_agreement):
            raise StateError("The data agreement has changed since you opened it", "Read it again")
        if work.user and is_pending(work):
            work.session.add(
                Acceptance(track_id=work.track.id, user_id=work.user.id, sha256=shown, accepted_at=work.now)
            )
            work.record("terms.accept", f"{work.actor} accepted the data agreement", sha256=shown)


def is_pending(work: TrackWork) -> bool:
    """Whether the caller takes part and has yet to accept the present wording."""
    text = work.track.data_agreement
    if not (text and work.user) or Role.PARTICIPANT not in work.roles or Role.ORGANISER in work.roles:
        return False
    return work.session.get(Acceptance, (work.track.id, work.user.id, digest(text))) is None


def require_accepted(work: TrackWork) -> None:
    if work.track.phase is not Phase.PUBLIC and is_pending(work):
        raise ForbiddenError("You have not accepted this track's data agreement", "Accept it on the track's page")
