"""Who is acting, on which database, at what time; and the checked transaction that every service works in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from campaign.db.engine import Database
from campaign.db.models.tracks import JournalEntry, Membership, Phase, Role, Track
from campaign.db.models.users import User
from campaign.errors import ForbiddenError, NotFoundError, StateError
from campaign.services.permissions import Action, phases_for

OPERATOR = "operator"

_INSTALLATION_LOCK = 0x43414D51
_TRACK = select(Track).where(Track.name == bindparam("name"))
# NO KEY UPDATE queues the track's writers on PostgreSQL without blocking rows that merely point at it.
_LOCKED_TRACK = _TRACK.with_for_update(of=Track, key_share=True)
_ROLES = select(Membership.role, Membership.team_id).where(
    Membership.track_id == bindparam("track"), Membership.user_id == bindparam("user")
)
_USER_AND_ROLES = (
    select(User, Membership.role, Membership.team_id)
    .outerjoin(Membership, (Membership.user_id == User.id) & (Membership.track_id == bindparam("track")))
    .where(User.id == bindparam("user"))
)
_NEXT_STEP = {Phase.DRAFT: "It must be opened first", Phase.OPEN: "It must be closed first"}


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Work:
    """One transaction on behalf of one caller. `user` is None for the operator and for a visitor."""

    session: Session
    user: User | None
    is_admin: bool
    now: datetime

    @property
    def actor(self) -> str:
        return self.user.name if self.user else OPERATOR if self.is_admin else "visitor"

    def record(self, action: str, summary: str, **details: Any) -> None:
        """Journal a change: `action` is like `run.submit`, `summary` a sentence, and `details` JSON values."""
        entry = JournalEntry(at=self.now, actor=self.actor, action=action, summary=summary, details=details)
        entry.track_id = self.track.id if isinstance(self, TrackWork) else None
        self.session.add(entry)

    def on(self, track: Track) -> "TrackWork":
        """This transaction, with the caller's standing in a track. It checks nothing."""
        held = self.session.execute(_ROLES, {"track": track.id, "user": self.user.id}).all() if self.user else []
        return self._holding(track, held)

    def _holding(self, track: Track, held: Sequence[tuple[Role, int | None]]) -> "TrackWork":
        roles = {role for role, _ in held} | ({Role.ORGANISER} if self.is_admin else set())
        team_id = next((team for role, team in held if role is Role.PARTICIPANT), None)
        return TrackWork(self.session, self.user, self.is_admin, self.now, track, frozenset(roles), team_id)


@dataclass(frozen=True)
class TrackWork(Work):
    """A transaction in one track, with the caller's roles there and their team if they take part."""

    track: Track
    roles: frozenset[Role]
    team_id: int | None

    def at(self, moment: datetime) -> "TrackWork":
        return replace(self, now=moment)

    def may(self, action: Action) -> bool:
        return self.track.phase in phases_for(action, self.roles)

    def require(self, action: Action) -> None:
        if self.may(action):
            return
        if not self.may(Action.VIEW_TRACK):
            raise _no_track(self.track.name)
        if not phases_for(action, self.roles):
            raise ForbiddenError(f"You cannot {action}: your role in {self.track.name} does not allow it")
        cause = f"You cannot {action} while {self.track.name} is {self.track.phase}"
        if Role.ORGANISER in self.roles:
            raise StateError(cause, _NEXT_STEP.get(self.track.phase, ""))
        raise ForbiddenError(cause)


@dataclass(frozen=True)
class Context:
    """The first argument of every service. With neither a user nor `is_operator`, the caller is a visitor."""

    database: Database
    user_id: int | None = None
    is_operator: bool = False
    clock: Callable[[], datetime] = utc_now

    @classmethod
    def operator(cls, url: str | None = None) -> "Context":
        """An administrator's rights, on the given database or else the configured one."""
        if url is None:
            from campaign.settings import load_settings

            url = load_settings().database_url
        return cls(Database(url), is_operator=True)

    def as_user(self, user_id: int | None) -> "Context":
        return replace(self, user_id=user_id, is_operator=False)

    @contextmanager
    def read(self, track: str, action: Action) -> Iterator[TrackWork]:
        """A consistent view of a track, for a caller who may do `action`."""
        with self.database.read() as session:
            yield self._enter(session, session.scalar(_TRACK, {"name": track}), track, action)

    @contextmanager
    def write(self, track: str, action: Action) -> Iterator[TrackWork]:
        """A change to a track, all or nothing. Its other writers wait meanwhile, so do slow work beforehand."""
        with self.database.write(create=False) as session:
            yield self._enter(session, session.scalar(_LOCKED_TRACK, {"name": track}), track, action)

    @contextmanager
    def read_installation(self, *, admin: bool = True) -> Iterator[Work]:
        """A view of what belongs to no track. With `admin` off, the service does its own checking."""
        with self.database.read() as session:
            yield self._work(session, admin)

    @contextmanager
    def write_installation(self, *, admin: bool = True) -> Iterator[Work]:
        """A change to what belongs to no track, one such writer at a time."""
        with self.database.write() as session:
            if not self.database.path:
                session.execute(select(func.pg_advisory_xact_lock(_INSTALLATION_LOCK)))
            yield self._work(session, admin)

    def _work(self, session: Session, admin: bool) -> Work:
        work = self._work_of(session, None if self.user_id is None else session.get(User, self.user_id))
        if admin and not work.is_admin:
            raise ForbiddenError("Only an administrator can do this")
        return work

    def _work_of(self, session: Session, user: User | None) -> Work:
        return Work(session, user, self.is_operator or bool(user and user.is_admin), self.clock())

    def _enter(self, session: Session, track: Track | None, name: str, action: Action) -> TrackWork:
        if track is None:
            raise _no_track(name)
        # Not joined to the track's statement, which would give the roles as they were before a wait for its lock.
        asked = {"track": track.id, "user": self.user_id}
        rows = [] if self.user_id is None else session.execute(_USER_AND_ROLES, asked).all()
        held = [(role, team) for _, role, team in rows if role]
        work = self._work_of(session, rows[0][0] if rows else None)._holding(track, held)
        work.require(action)
        return work


def _no_track(name: str) -> NotFoundError:
    # A track that the caller may not see gets the same answer as one that does not exist.
    return NotFoundError(f"There is no track named {name!r}", "Check the name against the list of tracks")
