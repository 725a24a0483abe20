"""Adaptive pooling: a topic's pool grows by a document or two whenever its assessor is about to run out."""

from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from campaign.db.bulk import insert_columns
from campaign.db.models.judgments import OfficialGrade
from campaign.db.models.pools import LiveCandidates, LiveTopic, Pool, PoolPair
from campaign.db.models.tracks import Topic
from campaign.services import seats
from campaign.services.context import TrackWork
from campaign.services.judging_queries import documents_by_topic

# The document on the screen and one loaded behind it. Each further one would be chosen on one judgment fewer.
LOOKAHEAD = 2


class Extension(NamedTuple):
    """Documents chosen for a topic when its build and remaining budget were as given."""

    topic_id: int
    pool_id: int
    remaining: int
    documents: list[str]


def known_grades(session: Session, topics: Any) -> dict[int, dict[str, int | None]]:
    """Each topic's pooled or judged documents, with the official grade where there is one."""
    pooled = documents_by_topic(session, PoolPair, PoolPair.topic_id.in_(topics))
    known: dict[int, dict[str, int | None]] = {topic: dict.fromkeys(documents) for topic, documents in pooled.items()}
    graded = select(OfficialGrade.topic_id, OfficialGrade.document, OfficialGrade.grade)
    for topic, document, grade in session.connection().execute(graded.where(OfficialGrade.topic_id.in_(topics))).all():
        known.setdefault(topic, {})[document] = grade
    return known


def choose_more(work: TrackWork, live: LiveTopic, count: int) -> Extension:
    """What the strategy wants next. It only reads, so that nobody waits for it."""
    from campaign.pooling.candidates import Candidates
    from campaign.pooling.choosing import choose, topic_random, verdicts_of
    from campaign.pooling.registry import strategy_named

    session = work.session
    pool, topic = session.get_one(Pool, live.pool_id), session.get_one(Topic, live.topic_id)
    candidates = Candidates.from_bytes(session.get_one(LiveCandidates, topic.id).content)
    verdicts = verdicts_of(candidates, known_grades(session, [topic.id]).get(topic.id, {}), work.track.relevant_from)
    random = topic_random(pool.seed, topic.name)
    documents = choose(strategy_named(pool.strategy), candidates, verdicts, random, min(count, live.remaining))
    return Extension(topic.id, pool.id, live.remaining, documents)


def extend(work: TrackWork, extension: Extension) -> None:
    """Pool and hand out what was chosen, unless another request has got there first."""
    session, live = work.session, work.session.get_one(LiveTopic, extension.topic_id)
    if (live.pool_id, live.remaining) != (extension.pool_id, extension.remaining):
        return
    taken = select(PoolPair.document).where(
        PoolPair.topic_id == live.topic_id, PoolPair.document.in_(extension.documents)
    )
    if session.scalar(taken):
        return
    live.remaining = live.remaining - len(extension.documents) if extension.documents else 0
    insert_columns(session, PoolPair, {"document": extension.documents}, topic_id=live.topic_id, pool_id=live.pool_id)
    seats.seat(session, work.track, {live.topic_id: extension.documents}, as_chosen=True)


def remaining(session: Session, topics: Any) -> dict[int, int]:
    """How many pairs are still to be chosen for each of these topics."""
    query = select(LiveTopic.topic_id, LiveTopic.remaining).where(LiveTopic.topic_id.in_(topics))
    return dict(session.execute(query).all())
