"""The last minute before a deadline: every team uploads at the same instant."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from campaign.services.context import Context

from . import simulated
from .people import Team, audit
from .server import Client, Server
from .simulated import Shape


@dataclass(frozen=True)
class Outcome:
    """`seconds` are each team's wait for its receipt; `failed` uploads did not get one at the first attempt."""

    seconds: list[float]
    failed: int
    lost: int
    doubled: int
    faults: list[str]


def trial(url: str, folder: Path, teams: int, shape: Shape) -> Outcome:
    ctx, together = Context.operator(url), threading.Barrier(teams)

    def upload(team: Team) -> float:
        run = shape.run(team.name)
        together.wait()
        began = time.perf_counter()
        with closing(team.client):
            team.upload(run)
        return time.perf_counter() - began

    with closing(ctx.database):
        simulated.load_collection(ctx, shape)
        tokens = simulated.open_track(ctx, "rush", shape, teams)
        with Server(url, folder) as server, ThreadPoolExecutor(teams) as threads:
            people = [Team(f"team-{number}", Client(server, "rush", token)) for number, token in enumerate(tokens)]
            seconds = list(threads.map(upload, people))
        return Outcome(seconds, sum(team.cut_off for team in people), *audit(ctx, people), simulated.faults(ctx))
