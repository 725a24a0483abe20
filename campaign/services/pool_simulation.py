"""Replaying the pooling strategies on a judged track. Nothing is stored."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import func, select

from campaign.analysis import pool_simulation
from campaign.analysis.pool_simulation import Simulation
from campaign.db.models.pools import Pool
from campaign.errors import StateError
from campaign.pooling.registry import all_strategies, strategy_named
from campaign.progress import Progress, silent
from campaign.services import grades, pools
from campaign.services.context import Context
from campaign.services.judging_queries import chosen_topics
from campaign.services.permissions import Action


def simulate(
    ctx: Context,
    track: str,
    depth: int | None = None,
    *,
    strategies: Sequence[str] = (),
    topics: Sequence[str] | None = None,
    runs_per_team: int | None = None,
    official_only: bool = False,
    seeds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
) -> Simulation:
    """Replay the named strategies, or all, within `depth`: unless told, the deepest built or else the announced one."""
    chosen = list(dict.fromkeys(map(strategy_named, strategies))) or all_strategies()
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        qrels = grades.official_qrels(work.session, work.track)
        wanted = qrels.codes_of(topic.name for topic in chosen_topics(work, topics))
        qrels = qrels.select(np.isin(qrels.topic_codes, wanted))
        if not len(qrels):
            raise StateError("There are no official grades to replay", "Judge the pool, or import judgments")
        runs = [run for tier in pools.run_tiers(work, runs_per_team, official_only) for run in tier]
        rankings, level = pools.rankings_of(work, runs, progress), work.track.relevant_from
        if depth is None:
            built = work.session.scalar(select(func.max(Pool.depth)).where(Pool.track_id == work.track.id))
            depth = built or work.track.pool_depth
    return pool_simulation.simulate(
        rankings, qrels, depth, chosen, relevant_from=level, seeds=seeds, first_seed=seed, progress=progress
    )
