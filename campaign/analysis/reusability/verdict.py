"""What a reusability test concludes."""

from typing import NamedTuple

# From this Kendall tau up, two orders of the runs are taken as the same (Voorhees 2001).
SAME_ORDER = 0.9


class Verdict(NamedTuple):
    """`sound` is None where the data cannot answer. `answer` is a few words, and `reason` gives the figures."""

    sound: bool | None
    answer: str
    reason: str


def unanswered(reason: str) -> Verdict:
    return Verdict(None, "Cannot tell", reason)
