"""Choosing, checking and changing passwords."""

import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete

from campaign.db.models.credentials import Link, LinkKind, SignIn, Token
from campaign.db.models.tracks import Role
from campaign.db.models.users import User
from campaign.errors import ForbiddenError, InputError
from campaign.services import members
from campaign.services.accounts import sessions, throttle
from campaign.services.accounts.secrets import new_secret
from campaign.services.context import Context, Work
from campaign.services.names import LONGEST, name_key

SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1000
# Failures allowed in the throttle's window. One address cannot lock a person out for everyone else.
GUESSES_AT_NAME_FROM_ADDRESS, GUESSES_AT_NAME, GUESSES_FROM_ADDRESS = 10, 50, 100

# OWASP's Argon2id profile. The library's default takes 64 MiB for each sign-in that is under way.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hashed(password: str) -> str:
    """The hash of a newly chosen password. It takes a while, so call it outside a transaction."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD or len(set(password)) < 4:
        raise InputError(
            f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters, not all alike",
            "A few unrelated words make a good one",
        )
    return _HASHER.hash(_bytes(password))


def store(work: Work, user: User, password_hash: str) -> None:
    """Set a password, and end the ways back to control that someone who knew the old one could have made."""
    work.session.execute(delete(SignIn).where(SignIn.user_id == user.id))
    work.session.execute(delete(Link).where(Link.user_id == user.id))
    if user.password_hash:
        work.session.execute(delete(Token).where(Token.user_id == user.id))
        gives_control = (Link.kind == LinkKind.PASSWORD) | (Link.role == Role.ORGANISER)
        work.session.execute(delete(Link).where(Link.issuer_id == user.id, gives_control))
    user.password_hash = password_hash
    work.record("user.password", f"Set the password of {user.name}")


def set_password(ctx: Context, name: str, password: str) -> None:
    """An administrator's way to set anyone's password."""
    password_hash = hashed(password)
    with ctx.write_installation() as work:
        store(work, members.get_user(work.session, name), password_hash)


def sign_in(ctx: Context, name: str, password: str, address: str) -> str:
    """A new session's secret. The refusal does not say whether the name exists."""
    name = name.replace("\0", "")[: 2 * LONGEST]
    attempts = _count_guess(ctx, name, address)
    with ctx.database.read() as session:
        known = members.find_user(session, name)
    if _matches(known.password_hash if known else None, password) and known:
        with ctx.write_installation(admin=False) as work:
            # The password may have changed during the check.
            if work.session.get_one(User, known.id).password_hash == known.password_hash:
                throttle.forgive(work, attempts)
                return sessions.begin(work, known)
    raise InputError("The name or the password is wrong", "If you have lost yours, ask an organiser for a reset link")


def change(ctx: Context, current: str, new: str, address: str) -> str:
    """Change the caller's password, which ends all their sessions, and give the secret of a new one."""
    new_hash, user = hashed(new), caller(ctx)
    attempts = _count_guess(ctx, user.name, address)
    # Someone who came in by a sign-in link has none to give.
    is_right = user.password_hash is None or _matches(user.password_hash, current)
    with ctx.write_installation(admin=False) as work:
        if not (is_right and work.user and work.user.password_hash == user.password_hash):
            raise InputError("The current password is wrong", "Type it again")
        throttle.forgive(work, attempts)
        store(work, work.user, new_hash)
        return sessions.begin(work, work.user)


def caller(ctx: Context) -> User:
    with ctx.read_installation(admin=False) as work:
        if work.user is None:
            raise ForbiddenError("You are not signed in", "Sign in first")
        return work.user


def create_account(work: Work, name: str, password_hash: str) -> User:
    """A new person. A name that exists, even without a login, can only be claimed through a link made for it."""
    user = None if members.find_user(work.session, name) else members.ensure_user(work, name)
    # `ensure_user` gives another writer's row if they added the name at the same moment.
    if user is None or user.created_at != work.now:
        raise InputError(f"The name {name!r} is taken", "Choose another. If it is yours, sign in or ask an organiser")
    user.password_hash = password_hash
    return user


def _count_guess(ctx: Context, name: str, address: str) -> list[int]:
    limits = {
        f"guess {address} {name_key(name)}": GUESSES_AT_NAME_FROM_ADDRESS,
        f"name {name_key(name)}": GUESSES_AT_NAME,
        f"address {address}": GUESSES_FROM_ADDRESS,
    }
    return throttle.count_attempt(ctx, limits)


def _matches(password_hash: str | None, password: str) -> bool:
    try:
        return _HASHER.verify(password_hash or _decoy(), _bytes(password[: LONGEST_PASSWORD + 1]))
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    """Checked in place of a missing password, so that an unknown name takes as long as a known one."""
    return _HASHER.hash(new_secret())


def _bytes(password: str) -> bytes:
    # Keyboards differ in how they compose accents.
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
