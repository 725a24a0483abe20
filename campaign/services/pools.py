"""Building a track's pool, and reading it. A build only ever adds pairs, so every judgment stays where it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from campaign.db import rankings as stored_rankings
from campaign.db.bulk import insert_columns
from campaign.db.models.pools import LiveCandidates, LiveTopic, Pool, PoolPair, PoolRun, PoolTopic
from campaign.db.models.runs import Run
from campaign.db.models.tracks import Topic, Track
from campaign.errors import StateError, counted
from campaign.measures.ranking import Ranking
from campaign.pooling.choosing import checked_seed
from campaign.pooling.registry import DEPTH, strategy_named
from campaign.pooling.selection import Selection, checked_positive, select_pool
from campaign.progress import Progress, silent
from campaign.services import live_pools, seats
from campaign.services.context import Context, TrackWork
from campaign.services.judging_queries import chosen_topics, counts_by, documents_by_topic, topic_ids, topic_names
from campaign.services.permissions import Action
from campaign.services.runs import current_runs


@dataclass(frozen=True)
class Built:
    """`pairs` is the whole pool now, of which this build `added` some; an adaptive strategy has more `to_choose`."""

    pairs: int
    added: int
    to_choose: int
    runs: int
    topics: int
    assigned: int
    without_text: list[tuple[str, str]]


@dataclass(frozen=True)
class Build:
    number: int
    strategy: str
    depth: int
    runs_per_team: int | None
    budget: int | None
    seed: int
    created_at: datetime
    runs: int
    topics: int
    pairs: int
    to_choose: int


def build(
    ctx: Context,
    track: str,
    depth: int | None = None,
    *,
    topics: Sequence[str] | None = None,
    runs_per_team: int | None = None,
    official_only: bool = False,
    strategy: str = DEPTH,
    budget: int | None = None,
    start_depth: int = 1,
    seed: int = 0,
    progress: Progress = silent,
) -> Built:
    """Add each run's top `depth` (the track's announced depth unless told), or at most `budget` pairs from there.

    An adaptive strategy takes the top `start_depth` now, and the rest of its budget as the judgments come in.
    New pairs go straight to the assessors of topics that have one.
    """
    chosen = strategy_named(strategy)
    checked_seed(seed)
    with ctx.read(track, Action.MANAGE_JUDGING) as work:
        depth = checked_positive(work.track.pool_depth if depth is None else depth, "depth")
        rows = chosen_topics(work, topics)
        runs = [run for tier in run_tiers(work, runs_per_team, official_only) for run in tier]
        known = {} if budget is None else live_pools.known_grades(work.session, topic_ids(work.track))
        selections = select_pool(
            rankings_of(work, runs, progress),
            [topic.name for topic in rows],
            depth,
            strategy=chosen,
            budget=budget,
            start_depth=start_depth,
            seed=seed,
            known=[known.get(topic.id, {}) for topic in rows],
            relevant_from=work.track.relevant_from,
        )
    progress("Storing the pool", 0, None)
    with ctx.write(track, Action.MANAGE_JUDGING) as work:
        settings = {
            "strategy": chosen.name,
            "depth": depth,
            "runs_per_team": runs_per_team,
            "budget": budget,
            "seed": seed,
        }
        pool = Pool(track_id=work.track.id, created_at=work.now, **settings)
        added = _store(work, pool, runs, dict(zip((topic.id for topic in rows), selections, strict=True)))
        assigned = seats.hand_out(work.session, work.track, topic_ids(work.track))
        pairs = size(work.session, work.track)
        summary = f"Pooled {counted(len(runs), 'run')} to depth {depth} by {chosen.title}: {counted(added, 'new pair')}"
        work.record("pool.build", summary, **settings, topics=topics and [topic.name for topic in rows])
    to_choose = sum(each.remaining for each in selections)
    return Built(pairs, added, to_choose, len(runs), len(rows), assigned, without_text(ctx, track))


def stop(ctx: Context, track: str, topics: Sequence[str] | None = None) -> int:
    """Let no adaptive strategy add to these topics' pools. Returns how much of the budget was left."""
    with ctx.write(track, Action.MANAGE_JUDGING) as work:
        wanted = {topic.id for topic in chosen_topics(work, topics)}
        live = work.session.scalars(select(LiveTopic).where(LiveTopic.topic_id.in_(topic_ids(work.track))))
        stopped = [topic for topic in live if topic.topic_id in wanted]
        if not (left := sum(topic.remaining for topic in stopped)):
            raise StateError("No adaptive strategy has anything left to choose on these topics")
        for topic in stopped:
            topic.remaining = 0
        work.record("pool.stop", f"Stopped pooling with {counted(left, 'pair')} of the budget left")
        return left


def export(ctx: Context, track: str) -> dict[str, list[str]]:
    with ctx.read(track, Action.PLAN_POOL) as work:
        return pooled_pairs(work.session, work.track)


def without_text(ctx: Context, track: str) -> list[tuple[str, str]]:
    """The pooled (topic, document) pairs for which an assessor would see nothing; none if there is no collection."""
    with ctx.read(track, Action.PLAN_POOL) as work:
        if work.track.collection is None:
            return []
        from campaign.services import collections  # its readers take a tenth of a build's time to import

        pooled = pooled_pairs(work.session, work.track)
        every = {document for documents in pooled.values() for document in documents}
        lacking = collections.without_text(work.session, work.track.collection, every)
    return [(topic, document) for topic, documents in pooled.items() for document in documents if document in lacking]


def list_builds(ctx: Context, track: str) -> list[Build]:
    with ctx.read(track, Action.PLAN_POOL) as work:
        session, every = work.session, topic_ids(work.track, left_out_too=True)
        mine = select(Pool.id).where(Pool.track_id == work.track.id)
        runs = counts_by(session, PoolRun.pool_id, PoolRun.pool_id.in_(mine))
        topics = counts_by(session, PoolTopic.pool_id, PoolTopic.pool_id.in_(mine))
        pairs = counts_by(session, PoolPair.pool_id, PoolPair.topic_id.in_(every))
        left: Counter[int] = Counter()
        for live in session.scalars(select(LiveTopic).where(LiveTopic.topic_id.in_(topic_ids(work.track)))):
            left[live.pool_id] += live.remaining
        pools = session.scalars(select(Pool).where(Pool.id.in_(mine)).order_by(Pool.id))
        return [
            Build(
                *(number, pool.strategy, pool.depth, pool.runs_per_team, pool.budget, pool.seed, pool.created_at),
                *(runs[pool.id], topics[pool.id], pairs.get(pool.id, 0), left[pool.id]),
            )
            for number, pool in enumerate(pools, 1)
        ]


def size(session: Session, track: Track) -> int:
    return session.scalar(select(func.count()).where(PoolPair.topic_id.in_(topic_ids(track)))) or 0


def pooled_pairs(session: Session, track: Track) -> dict[str, list[str]]:
    """Each topic's pooled documents in id order. Left-out topics are absent."""
    found = documents_by_topic(session, PoolPair, PoolPair.topic_id.in_(topic_ids(track)))
    return {name: found[topic] for topic, name in topic_names(session, track).items() if topic in found}


def pooled_run_ids(session: Session, track: Track) -> set[int]:
    return set(session.scalars(select(PoolRun.run_id).join(Pool).where(Pool.track_id == track.id)))


def pooled_depths(session: Session, track: Track) -> dict[str, dict[int, int]]:
    """For each pooled topic, how deep each run (by row id) was pooled. Under a budget, not all of that was taken."""
    runs: dict[int, list[int]] = {}
    for pool, run in session.execute(
        select(PoolRun.pool_id, PoolRun.run_id).join(Pool).where(Pool.track_id == track.id)
    ):
        runs.setdefault(pool, []).append(run)
    covered = select(Topic.name, Pool.id, Pool.depth).select_from(PoolTopic).join(Pool).join(Topic)
    depths: dict[str, dict[int, int]] = {}
    for topic, pool, depth in session.execute(covered.where(Topic.id.in_(topic_ids(track))).order_by(Pool.depth)):
        depths.setdefault(topic, {}).update(dict.fromkeys(runs[pool], depth))
    return depths


def run_tiers(work: TrackWork, runs_per_team: int | None = None, official_only: bool = False) -> list[list[Run]]:
    """Each team's first run in its own order, then each team's second, and so on."""
    if runs_per_team is not None:
        checked_positive(runs_per_team, "number of runs per team")
    tiers: dict[int, list[Run]] = {}
    taken: Counter[int] = Counter()
    for run in current_runs(work.session, work.track):
        if run.official or not official_only:
            tiers.setdefault(taken[run.team_id], []).append(run)
            taken[run.team_id] += 1
    if not tiers:
        raise StateError(f"{work.track.name} has no {'official ' * official_only}runs to pool", "Submit some first")
    return list(tiers.values())[:runs_per_team]


def rankings_of(work: TrackWork, runs: Sequence[Run], progress: Progress = silent) -> list[Ranking]:
    progress("Reading the runs", 0, None)
    return stored_rankings.load(work.session, work.track.id, runs, work.track.trec_eval)


def _store(work: TrackWork, pool: Pool, runs: Sequence[Run], selections: dict[int, Selection]) -> int:
    session = work.session
    session.add(pool)
    session.flush()
    insert_columns(session, PoolRun, {"run_id": [run.id for run in runs]}, pool_id=pool.id)
    insert_columns(session, PoolTopic, {"topic_id": list(selections)}, pool_id=pool.id)
    before = documents_by_topic(session, PoolPair, PoolPair.topic_id.in_(topic_ids(work.track, left_out_too=True)))
    topics: list[int] = []
    documents: list[str] = []
    for topic, selection in selections.items():
        pooled = set(before.get(topic, ()))
        documents += [document for document in selection.documents if document not in pooled]
        topics += [topic] * (len(documents) - len(topics))
        if selection.candidates is not None:
            session.merge(LiveTopic(topic_id=topic, pool_id=pool.id, remaining=selection.remaining))
            session.merge(LiveCandidates(topic_id=topic, content=selection.candidates))
    insert_columns(session, PoolPair, {"topic_id": topics, "document": documents}, pool_id=pool.id)
    return len(documents)
