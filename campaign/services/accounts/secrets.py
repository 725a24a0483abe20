"""Random secrets, and the digests under which they are stored."""

import hashlib
import re
import secrets

from campaign.db.models.credentials import SigningKey
from campaign.services.context import Context

# Finds a secret, or most of one, in text that is to be logged.
PATTERN = re.compile(r"[A-Za-z0-9_-]{32,}")


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """A fast hash is enough: 256 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def signing_key(ctx: Context) -> str:
    """The installation's key for cookies, made on first use."""
    with ctx.write_installation() as work:
        key = work.session.get(SigningKey, 1) or SigningKey(id=1, secret=new_secret())
        work.session.add(key)
        return key.secret
