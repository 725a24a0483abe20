"""Limits on password guesses and registrations, counted in the database so that all processes share them."""

from datetime import timedelta

from sqlalchemy import delete, func, select

from campaign.db.models.credentials import Attempt
from campaign.errors import LimitError
from campaign.services.accounts.secrets import digest
from campaign.services.context import Context, Work

WINDOW = timedelta(minutes=15)

# What is counted, such as a name or an address, and how many attempts it may make in the window.
Limits = dict[str, int]


class ThrottledError(LimitError):
    """Too many attempts in a short time."""


def count_attempt(ctx: Context, limits: Limits) -> list[int]:
    """Count an attempt before it is made, so that simultaneous ones cannot pass a limit together."""
    with ctx.write_installation(admin=False) as work:
        work.session.execute(delete(Attempt).where(Attempt.at <= work.now - WINDOW))
        for subject, most in limits.items():
            if (work.session.scalar(select(func.count()).where(Attempt.digest == digest(subject))) or 0) >= most:
                raise ThrottledError("There were too many attempts", f"Try again in {WINDOW.seconds // 60} minutes")
        # Digests, since people type their password into the box for their name.
        attempts = [Attempt(digest=digest(subject), at=work.now) for subject in limits]
        work.session.add_all(attempts)
    return [attempt.id for attempt in attempts]


def forgive(work: Work, attempts: list[int]) -> None:
    """An attempt that succeeded does not count."""
    work.session.execute(delete(Attempt).where(Attempt.id.in_(attempts)))
