"""Kill the server, or its database, again and again while people judge and upload."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from campaign.services.context import Context

from . import simulated
from .people import Assessor, Person, Team, audit, working
from .server import PATIENCE_SECONDS, Client, Server
from .simulated import Shape

_ASSESSORS, _TEAMS = 6, 2
_JUDGED = Shape(topics=12, depth=1000, documents=20_000)
_UPLOADED = Shape(topics=10, depth=1000, documents=20_000)


@dataclass(frozen=True)
class Outcome:
    """`cut_off` saves had to be sent again; `stored_unanswered` of them had been stored by the first attempt."""

    judgments: int
    runs: int
    cut_off: int
    stored_unanswered: int
    lost: int
    doubled: int
    faults: list[str]


def kill_server(server: Server) -> None:
    server.kill()
    server.start()


def trial(url: str, folder: Path, times: int, strike: Callable[[Server], None] = kill_server, seed: int = 0) -> Outcome:
    """Strike at random moments, each once everybody is at work again."""
    ctx, chance = Context.operator(url), random.Random(seed)
    with closing(ctx.database):  # an open connection of ours would spare SQLite its recovery
        simulated.load_collection(ctx, _JUDGED)
        teams = simulated.open_track(ctx, "open", _UPLOADED, _TEAMS)
        assessors = simulated.judging_track(ctx, "judged", _JUDGED, 2 + times // 10, _JUDGED.depth, _ASSESSORS)
    with Server(url, folder) as server:
        judging = [
            Assessor(name, Client(server, "judged", token), keyed=number % 2 == 0)
            for number, (name, token) in enumerate(assessors.items())
        ]
        uploading = [
            Team(f"team-{at}", Client(server, "open", token), shape=_UPLOADED) for at, token in enumerate(teams)
        ]
        people = [*judging, *uploading]
        with working(people) as failed:
            for _ in range(times):
                _await_progress(people, failed)
                if failed.wait(chance.uniform(0, 0.5)):
                    break
                strike(server)
    with closing(ctx.database):
        return Outcome(
            sum(len(person.acknowledged) for person in judging),
            sum(len(person.acknowledged) for person in uploading),
            sum(person.cut_off for person in people),
            sum(person.stored_unanswered for person in people),
            *audit(ctx, people),
            simulated.faults(ctx),
        )


def _await_progress(people: Sequence[Person], failed: threading.Event) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    for person, before in [(person, len(person.acknowledged)) for person in people]:
        while len(person.acknowledged) == before and not failed.wait(0.01):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{person.name} gets nothing saved")
