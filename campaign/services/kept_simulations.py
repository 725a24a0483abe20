"""Keeping a track's last pool simulation, so that any server process can show what a job worked out."""

from datetime import datetime

import numpy as np

from campaign.analysis.pool_simulation import Replay, Simulation
from campaign.db.models.simulations import KeptSimulation
from campaign.pooling.registry import all_strategies
from campaign.services.context import Context
from campaign.services.permissions import Action

_COUNTS = ("depth", "runs", "topics", "relevant", "unjudged")


def keep(ctx: Context, track: str, simulation: Simulation) -> None:
    content = {name: int(getattr(simulation, name)) for name in _COUNTS} | {
        "seeds": [simulation.seeds.start, simulation.seeds.stop],
        "judgments": simulation.judgments.tolist(),
        "replays": [[each.strategy.name, each.found.tolist(), each.tau.tolist()] for each in simulation.replays],
    }
    with ctx.write(track, Action.VIEW_JUDGMENTS) as work:
        work.session.merge(KeptSimulation(track_id=work.track.id, made_at=work.now, content=content))


def latest(ctx: Context, track: str) -> tuple[Simulation, datetime] | None:
    """The last one with its time, unless it has a strategy that no longer exists."""
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        kept = work.session.get(KeptSimulation, work.track.id)
    strategies = {each.name: each for each in all_strategies()}
    if kept is None or any(name not in strategies for name, _, _ in kept.content["replays"]):
        return None
    content = kept.content
    return Simulation(
        **{name: content[name] for name in _COUNTS},
        seeds=range(*content["seeds"]),
        judgments=np.array(content["judgments"]),
        replays=[Replay(strategies[name], np.array(found), np.array(tau)) for name, found, tau in content["replays"]],
    ), kept.made_at
