"""Browser sessions, and finding out whose session or token a request carries."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import bindparam, delete, select

from campaign.db.models.credentials import SignIn, Token
from campaign.db.models.users import User
from campaign.services.accounts.secrets import digest, new_secret
from campaign.services.context import Context, Work

LIFETIME = timedelta(days=14)

_PERSON = select(User.id, User.name, User.is_admin)
_BY_SESSION = _PERSON.join(SignIn).where(SignIn.digest == bindparam("digest"), SignIn.expires_at > bindparam("now"))
_BY_TOKEN = _PERSON.join(Token).where(Token.digest == bindparam("digest"))


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    is_admin: bool


def begin(work: Work, user: User) -> str:
    """Start a session for someone who has proved who they are, and give its secret."""
    secret = new_secret()
    work.session.execute(delete(SignIn).where(SignIn.user_id == user.id, SignIn.expires_at <= work.now))
    work.session.add(SignIn(digest=digest(secret), user_id=user.id, expires_at=work.now + LIFETIME))
    return secret


def end(ctx: Context, secret: str) -> None:
    with ctx.database.write() as session:
        session.execute(delete(SignIn).where(SignIn.digest == digest(secret)))


def identify(ctx: Context, secret: str, *, is_token: bool) -> Person | None:
    """The owner of a live session or API token."""
    row = ctx.database.first(_BY_TOKEN if is_token else _BY_SESSION, digest=digest(secret), now=ctx.clock())
    return Person(*row) if row else None
