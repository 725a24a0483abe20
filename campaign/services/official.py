"""Keeping the table of official grades in step with the judgments."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, Text, case, cast, delete, exists, select
from sqlalchemy.orm import Session

from campaign.db.bulk import insert_columns
from campaign.db.models.judgments import Basis, Import, Judgment, ModelSource, NamedPrimary, OfficialGrade
from campaign.db.models.pools import TopicAssignment
from campaign.db.models.tracks import Topic, Track
from campaign.errors import counted
from campaign.services.grade_rule import decide
from campaign.services.judging_queries import (
    DOCUMENT,
    LATEST,
    SEPARATOR,
    TOPIC,
    TRACK,
    joined,
    model_sources,
    topic_ids,
)

Topics = Collection[int] | Select[int]

# Work is done a few topics at a time, so that memory does not grow with the track.
_TOPICS_AT_ONCE = 100
_DOCUMENTS_AT_ONCE = 5000
_RULING = 0  # in place of an assessor's id
_VOTER = case((Judgment.adjudication, _RULING), else_=Judgment.assessor_id)
_VOTES_ON_PAIR = select(_VOTER, Judgment.grade).where(
    *(Judgment.topic_id == TOPIC, Judgment.document == DOCUMENT, Judgment.grade.is_not(None), LATEST),
    ~exists().where(ModelSource.track_id == TRACK, ModelSource.assessor_id == _VOTER, ~ModelSource.counted),
)
_STORED_FOR_PAIR = select(OfficialGrade.grade, OfficialGrade.basis, OfficialGrade.disagreement).where(
    OfficialGrade.topic_id == TOPIC, OfficialGrade.document == DOCUMENT
)


class Outcome(NamedTuple):
    """A row of the table, without its pair."""

    grade: int | None = None
    basis: Basis | None = None
    disagreement: bool = False


# Topic -> document -> outcome.
Outcomes = dict[int, dict[str, Outcome]]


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
    changes = [Changes()]
    for some in _chunks(sorted(topics), _TOPICS_AT_ONCE):
        chosen = primaries(session, track, some)
        for topic in session.scalars(select(Topic).where(Topic.id.in_(some))):
            topic.primary_assessor_id = chosen[topic.id]
        changes.append(_store(session, _stored(session, some), outcomes(session, track, some, chosen)))
    return Changes(*map(sum, zip(*changes, strict=True)))


def refresh_primaries(session: Session, track: Track, topics: Collection[int]) -> Changes:
    """The same, for those of the topics whose primary assessor is no longer the one that they had."""
    every = topic_ids(track, left_out_too=True)
    chosen, had = primaries(session, track, every), session.execute(every.add_columns(Topic.primary_assessor_id))
    return refresh_topics(session, track, [topic for topic, old in had if topic in topics and chosen[topic] != old])


def refresh_pair(session: Session, track: Track, topic: Topic, document: str) -> Changes:
    session.flush()
    connection, pair = session.connection(), {"track": track.id, "topic": topic.id, "document": document}
    stored = connection.execute(_STORED_FOR_PAIR, pair).first()
    old = {document: Outcome(*stored)} if stored else {}
    grades: dict[int, Any] = dict(connection.execute(_VOTES_ON_PAIR, pair).all())
    new = {document: _outcome(grades, topic.primary_assessor_id, track)} if grades else {}
    return _store(session, {topic.id: old}, {topic.id: new})


def primaries(session: Session, track: Track, topics: Topics) -> dict[int, int | None]:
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


def outcomes(
    session: Session,
    track: Track,
    topics: Topics,
    primary: dict[int, int | None],
    *,
    people_only: bool = False,
) -> Outcomes:
    """What the judgments make of each pair that has a grade that counts.

    The database spells out each pair's votes and gathers the pairs that have the same, so the rule runs a few times
    for a topic instead of once for each of its documents.
    """
    ignored = [model for model, counts in model_sources(session, track).items() if people_only or not counts]
    pairs = (
        select(
            Judgment.topic_id,
            Judgment.document,
            joined(cast(_VOTER, Text) + " " + cast(Judgment.grade, Text)).label("votes"),
        )
        .where(Judgment.topic_id.in_(topics), Judgment.grade.is_not(None), _VOTER.not_in(ignored), LATEST)
        .group_by(Judgment.topic_id, Judgment.document)
        .subquery()
        .c
    )
    found: Outcomes = {}
    alike = pairs.topic_id, pairs.votes
    for topic, votes, documents in session.execute(select(*alike, joined(pairs.document)).group_by(*alike)):
        grades = {int(voter): int(grade) for voter, grade in map(str.split, votes.split(SEPARATOR))}
        outcome = _outcome(grades, primary[topic], track)
        found.setdefault(topic, {}).update(dict.fromkeys(documents.split(SEPARATOR), outcome))
    return found


def faults(session: Session, track: Track) -> Iterator[str]:
    """Where the stored primary assessors and official grades are not what the judgments give."""
    every = session.scalars(select(Topic).where(Topic.track_id == track.id).order_by(Topic.position)).all()
    for topics in _chunks(every, _TOPICS_AT_ONCE):
        some = [topic.id for topic in topics]
        chosen = primaries(session, track, some)
        stored, right = _stored(session, some), outcomes(session, track, some, chosen)
        for topic in topics:
            if topic.primary_assessor_id != chosen[topic.id]:
                yield f"Topic {topic.name} has the wrong primary assessor"
            for document in _differing(stored.get(topic.id, {}), right.get(topic.id, {})):
                yield f"Topic {topic.name}, document {document}: the official grade does not follow from the judgments"


def _outcome(grades: dict[int, int], primary: int | None, track: Track) -> Outcome:
    ruling = grades.pop(_RULING, None)
    return Outcome(*decide(grades, ruling, primary, track.grade_rule == "majority"), len(set(grades.values())) > 1)


def _stored(session: Session, topics: Topics) -> Outcomes:
    alike = OfficialGrade.topic_id, OfficialGrade.grade, OfficialGrade.basis, OfficialGrade.disagreement
    query = select(*alike, joined(OfficialGrade.document)).where(OfficialGrade.topic_id.in_(topics))
    found: Outcomes = {}
    for topic, grade, basis, differ, documents in session.execute(query.group_by(*alike)):
        found.setdefault(topic, {}).update(dict.fromkeys(documents.split(SEPARATOR), Outcome(grade, basis, differ)))
    return found


def _chunks(values: Sequence[Any], size: int) -> Iterator[Sequence[Any]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def _differing(old: dict[str, Outcome], new: dict[str, Outcome]) -> list[str]:
    return sorted(old.keys() - new.keys()) + sorted([name for name, outcome in new.items() if old.get(name) != outcome])


def _store(session: Session, old: Outcomes, new: Outcomes) -> Changes:
    moves: Counter[tuple[Outcome | None, Outcome | None]] = Counter()
    columns: dict[str, list[Any]] = {name: [] for name in ("topic_id", "document", *Outcome._fields)}
    for topic in sorted(old.keys() | new.keys()):
        before, after = old.get(topic, {}), new.get(topic, {})
        documents = _differing(before, after)
        moves.update(zip(map(before.get, documents), map(after.get, documents), strict=True))
        for stale in _chunks([each for each in documents if each in before], _DOCUMENTS_AT_ONCE):
            here = OfficialGrade.topic_id == topic, OfficialGrade.document.in_(stale)
            session.connection().execute(delete(OfficialGrade).where(*here))
        fresh = [each for each in documents if each in after]
        columns["topic_id"] += [topic] * len(fresh)
        columns["document"] += fresh
        for name, values in zip(Outcome._fields, zip(*map(after.get, fresh), strict=True), strict=False):
            columns[name] += values
    insert_columns(session, OfficialGrade, columns)

    added = altered = removed = 0
    for outcomes_then_and_now, count in moves.items():
        was, now = (each and each.grade for each in outcomes_then_and_now)
        added += count * (was is None and now is not None)
        removed += count * (was is not None and now is None)
        altered += count * (None not in (was, now) and was != now)
    return Changes(added, altered, removed)
