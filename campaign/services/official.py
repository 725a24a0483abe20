"""Keeping the table of official grades in step with the judgments."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, select
from sqlalchemy.orm import Session

from campaign.db.bulk import insert_columns
from campaign.db.models.judgments import Basis, Import, Judgment, NamedPrimary, OfficialGrade
from campaign.db.models.pools import TopicAssignment
from campaign.db.models.tracks import Topic, Track
from campaign.errors import counted
from campaign.services.grade_rule import decide
from campaign.services.judging_queries import LATEST, model_sources, topic_ids

Pair = tuple[int, str]
Outcome = tuple[int | None, Basis | None, bool]
Topics = Collection[int] | Select[int]

_NOTHING: Outcome = (None, None, False)
_COLUMNS = ("topic_id", "document", "grade", "basis", "disagreement")
_TOPICS_AT_ONCE = 1000


class Changes(NamedTuple):
    """How many pairs gained an official grade, got another one, and lost theirs."""

    added: int = 0
    altered: int = 0
    removed: int = 0

    @property
    def total(self) -> int:
        return sum(self)

    def __str__(self) -> str:
        detail = f" ({self.added:,} new, {self.altered:,} altered, {self.removed:,} removed)" if self.total else ""
        return f"{counted(self.total, 'official grade')} changed{detail}"


def refresh_topics(session: Session, track: Track, topics: Collection[int]) -> Changes:
    """Work out these topics' primary assessors and official grades again."""
    ordered, changes = sorted(topics), [Changes()]
    for start in range(0, len(ordered), _TOPICS_AT_ONCE):
        some = ordered[start : start + _TOPICS_AT_ONCE]
        chosen = primaries(session, track, some)
        for topic in session.scalars(select(Topic).where(Topic.id.in_(some))):
            topic.primary_assessor_id = chosen.get(topic.id)
        changes.append(_store(session, stored(session, some), dict(outcomes(session, track, some, chosen))))
    return Changes(*map(sum, zip(*changes, strict=True)))


def refresh_primaries(session: Session, track: Track, topics: Collection[int]) -> Changes:
    """The same, for those of the topics whose primary assessor is no longer the one that they had."""
    every = topic_ids(track, left_out_too=True)
    chosen, had = primaries(session, track, every), session.execute(every.add_columns(Topic.primary_assessor_id))
    return refresh_topics(session, track, [topic for topic, old in had if topic in topics and chosen[topic] != old])


def refresh_pair(session: Session, track: Track, topic: Topic, document: str) -> Changes:
    found = outcomes(session, track, [topic.id], {topic.id: topic.primary_assessor_id}, document)
    return _store(session, stored(session, [topic.id], document), dict(found))


def primaries(session: Session, track: Track, topics: Topics) -> dict[int, int | None]:
    """The one whom the organiser named; else the one it was assigned to; else the first person imported for it."""
    chosen: dict[int, int | None] = {}
    for table in (TopicAssignment, NamedPrimary):
        query = select(table.topic_id, table.assessor_id).where(table.topic_id.in_(topics))
        chosen |= dict(session.execute(query).all())
    first_imported = (
        select(Import.assessor_id)
        .where(Import.track_id == track.id, ~Import.model, Import.retracted_at.is_(None))
        .where(
            select(Judgment.id)
            .where(Judgment.topic_id == Topic.id, Judgment.import_id == Import.id)
            .correlate(Topic, Import)
            .exists()
        )
        .order_by(Import.id)
        .limit(1)
        .scalar_subquery()
    )
    imported = session.execute(select(Topic.id, first_imported).where(Topic.id.in_(topics)))
    return {topic: chosen.get(topic, assessor) for topic, assessor in imported}


def outcomes(
    session: Session,
    track: Track,
    topics: Topics,
    primary: dict[int, int | None],
    document: str | None = None,
    *,
    people_only: bool = False,
) -> Iterator[tuple[Pair, Outcome]]:
    """What the judgments make of each pair that has a grade that counts."""
    ignored = [model for model, counts in model_sources(session, track).items() if people_only or not counts]
    query = (
        select(Judgment.topic_id, Judgment.document, Judgment.assessor_id, Judgment.grade, Judgment.adjudication)
        .where(*_scope(Judgment, topics, document), Judgment.grade.is_not(None), LATEST)
        .order_by(Judgment.topic_id, Judgment.document)
    )
    session.flush()
    by_majority = track.grade_rule == "majority"
    for pair, rows in groupby(session.connection().execute(query).all(), itemgetter(0, 1)):
        grades: dict[Any, Any] = {}
        ruling = None
        for _, _, assessor, grade, adjudication in rows:
            if adjudication:
                ruling = grade
            elif assessor not in ignored:
                grades[assessor] = grade
        if grades or ruling is not None:
            differ = len(grades) > 1 and len(set(grades.values())) > 1
            yield pair, (*decide(grades, ruling, primary[pair[0]], by_majority), differ)


def stored(session: Session, topics: Topics, document: str | None = None) -> dict[Pair, Outcome]:
    query = select(*(getattr(OfficialGrade, name) for name in _COLUMNS)).where(*_scope(OfficialGrade, topics, document))
    rows = session.connection().execute(query).all()
    return {(topic, name): (grade, basis, differ) for topic, name, grade, basis, differ in rows}


def faults(session: Session, track: Track) -> list[str]:
    """Where the stored primary assessors and official grades are not what the judgments give."""
    topics = topic_ids(track, left_out_too=True)
    chosen = primaries(session, track, topics)
    rows = {topic.id: topic for topic in session.scalars(select(Topic).where(Topic.id.in_(topics)))}
    found = [
        f"Topic {topic.name} has the wrong primary assessor"
        for topic in rows.values()
        if topic.primary_assessor_id != chosen[topic.id]
    ]
    wrong = stored(session, topics).items() ^ set(outcomes(session, track, topics, chosen))
    return found + [
        f"The official grade of topic {rows[topic].name}, document {document} does not follow from the judgments"
        for topic, document in sorted({pair for pair, _ in wrong})
    ]


def _scope(table: Any, topics: Topics, document: str | None) -> list[ColumnElement[bool]]:
    return [table.topic_id.in_(topics), *([] if document is None else [table.document == document])]


def _store(session: Session, old: dict[Pair, Outcome], new: dict[Pair, Outcome]) -> Changes:
    stale = [pair for pair, outcome in old.items() if new.get(pair) != outcome]
    fresh = [(*pair, *outcome) for pair, outcome in new.items() if old.get(pair) != outcome]
    if stale:
        one = (OfficialGrade.topic_id == bindparam("topic")) & (OfficialGrade.document == bindparam("name"))
        session.connection().execute(
            delete(OfficialGrade).where(one), [{"topic": topic, "name": name} for topic, name in stale]
        )
    insert_columns(session, OfficialGrade, {name: [row[at] for row in fresh] for at, name in enumerate(_COLUMNS)})

    moves = [(old[pair][0], new.get(pair, _NOTHING)[0]) for pair in stale]
    removed = sum(before is not None and after is None for before, after in moves)
    altered = sum(before is not None and after is not None and before != after for before, after in moves)
    added = sum(row[2] is not None and old.get(row[:2], _NOTHING)[0] is None for row in fresh)
    return Changes(added, altered, removed)
