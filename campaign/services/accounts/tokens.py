"""API tokens. A token acts with its owner's roles until it is revoked or their password changes."""

from sqlalchemy import select

from campaign.db.models.credentials import Token
from campaign.db.models.users import User
from campaign.errors import ForbiddenError, InputError, NotFoundError
from campaign.services.accounts.secrets import digest, new_secret
from campaign.services.context import Context, Work
from campaign.services.members import get_user
from campaign.services.names import LONGEST

# Lets secret scanners, and people, recognise a token.
PREFIX = "campaign_"


def create(ctx: Context, name: str | None = None, label: str = "") -> str:
    """A new token for the caller, or for the named person if the operator asks. It is not shown again."""
    if len(label) > LONGEST:
        raise InputError(f"A token's label is at most {LONGEST} characters long", "Shorten it")
    secret = PREFIX + new_secret()
    with ctx.write_installation(admin=False) as work:
        owner = _owner(work, name)
        token = Token(digest=digest(secret), user_id=owner.id, label=label, ending=secret[-4:], created_at=work.now)
        work.session.add(token)
        work.record("token.create", f"Made an API token for {owner.name}", label=label)
    return secret


def list_tokens(ctx: Context, name: str | None = None) -> list[Token]:
    with ctx.read_installation(admin=False) as work:
        return list(
            work.session.scalars(select(Token).where(Token.user_id == _owner(work, name).id).order_by(Token.id))
        )


def revoke(ctx: Context, token_id: int, name: str | None = None) -> None:
    with ctx.write_installation(admin=False) as work:
        owner, token = _owner(work, name), work.session.get(Token, token_id)
        if token is None or token.user_id != owner.id:
            raise NotFoundError(f"{owner.name} has no token number {token_id}", "Check the list of tokens")
        work.session.delete(token)
        work.record("token.revoke", f"Revoked an API token of {owner.name}", label=token.label)


def _owner(work: Work, name: str | None) -> User:
    if work.user and name is None:
        return work.user
    if work.user is None and work.is_admin and name is not None:
        return get_user(work.session, name)
    raise ForbiddenError("Tokens are managed by their owner, or on the server's command line")
