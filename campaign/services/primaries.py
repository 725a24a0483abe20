"""Who is each topic's primary assessor."""

from collections.abc import Collection, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from campaign.db.models.judgments import Import, Judgment, NamedPrimary
from campaign.db.models.pools import TopicAssignment
from campaign.db.models.tracks import Topic, Track


def primaries_of(session: Session, track: Track, topics: Collection[int] | Select[int]) -> dict[int, int | None]:
    """The one whom the organiser named; else the one it was assigned to; else the first person imported for it."""
    chosen: dict[int, int | None] = {}
    for table in (TopicAssignment, NamedPrimary):
        chosen.update(
            session.execute(select(table.topic_id, table.assessor_id).where(table.topic_id.in_(topics))).all()
        )
    covers = select(Judgment.id).where(Judgment.topic_id == Topic.id, Judgment.import_id == Import.id)
    first_imported = (
        select(Import.assessor_id)
        .where(Import.track_id == track.id, ~Import.model, Import.retracted_at.is_(None))
        .where(covers.correlate(Topic, Import).exists())
        .order_by(Import.id)
        .limit(1)
        .scalar_subquery()
    )
    imported = session.execute(select(Topic.id, first_imported).where(Topic.id.in_(topics)))
    return {topic: chosen.get(topic, assessor) for topic, assessor in imported}


def set_primaries(session: Session, track: Track, topics: Sequence[int]) -> tuple[dict[int, int | None], list[int]]:
    """Each topic's primary assessor, and the topics for which that is a new one."""
    chosen, moved = primaries_of(session, track, topics), []
    for topic in session.scalars(select(Topic).where(Topic.id.in_(topics))):
        if topic.primary_assessor_id != chosen[topic.id]:
            topic.primary_assessor_id = chosen[topic.id]
            moved.append(topic.id)
    return chosen, moved
