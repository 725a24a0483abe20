"""A track's official grades, and what stands between them and a release."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import _compute as kernels
from sqlalchemy import ColumnElement, Text, and_, cast, exists, select
from sqlalchemy.orm import Session

from campaign.db.models.judgments import Basis, Judgment, OfficialGrade
from campaign.db.models.pools import PoolPair
from campaign.db.models.tracks import Track
from campaign.errors import NotFoundError
from campaign.formats import texts
from campaign.formats.qrels import Qrels
from campaign.services import official
from campaign.services.context import Context
from campaign.services.judging_queries import (
    LATEST_GRADE,
    SEPARATOR,
    documents_by_topic,
    joined,
    model_sources,
    same_pair,
    topic_ids,
    topic_names,
    unretracted,
    user_names,
)
from campaign.services.members import get_user
from campaign.services.permissions import Action

OPEN_DISAGREEMENT = and_(OfficialGrade.disagreement, OfficialGrade.basis.is_distinct_from(Basis.ADJUDICATOR))


def export(ctx: Context, track: str, assessor: str | None = None) -> Qrels:
    """The official grades as they stand, or one assessor's latest."""
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        if assessor is None:
            return official_qrels(work.session, work.track)
        user = get_user(work.session, assessor)
        qrels = assessor_qrels(work.session, work.track, user.id)
        if not len(qrels):
            raise NotFoundError(f"{user.name} has graded nothing in {track}", "Check the name")
        return qrels


def missing(ctx: Context, track: str) -> list[tuple[str, str]]:
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        return ungraded_pairs(work.session, work.track)


def official_qrels(session: Session, track: Track) -> Qrels:
    """In the order of the track's topics, then of the document ids. Left-out topics are absent."""
    return _qrels(session, track, OfficialGrade, OfficialGrade.grade.is_not(None))


def assessor_qrels(session: Session, track: Track, assessor: int) -> Qrels:
    return _qrels(session, track, Judgment, Judgment.assessor_id == assessor, LATEST_GRADE)


def assessors_qrels(session: Session, track: Track, *, models: bool = False) -> dict[str, Qrels]:
    """Each person's latest grades by name; with `models`, each model's too."""
    ignored = {} if models else model_sources(session, track)
    parts: dict[int, dict[int, tuple[str, str]]] = {}
    query = _joined_grades(track, Judgment, LATEST_GRADE).add_columns(Judgment.assessor_id)
    for topic, documents, grades, assessor in session.execute(query.group_by(Judgment.assessor_id)):
        parts.setdefault(assessor, {})[topic] = documents, grades
    names, people = topic_names(session, track), user_names(session, parts.keys() - ignored.keys())
    return {name: _assembled(name, names, parts[number]) for number, name in people.items()}


def refresh(session: Session, track: Track) -> official.Changes:
    """Work out every official grade again, after a change to the track's rule."""
    return official.refresh_all(session, track)


def verify(session: Session, track: Track) -> list[str]:
    """What differs between the stored official grades and those worked out from scratch."""
    return list(official.faults(session, track))


def grades_in_use(session: Session, track: Track) -> set[int]:
    """Earlier grades count too, since an undo can bring one back."""
    query = select(Judgment.grade).where(Judgment.topic_id.in_(topic_ids(track, left_out_too=True)), unretracted())
    return {grade for grade in session.scalars(query.distinct()) if grade is not None}


def judged_topics(session: Session, track: Track) -> set[int]:
    """The row ids of the topics that have any judgment, retracted or not."""
    every = topic_ids(track, left_out_too=True)
    return set(session.scalars(every.where(exists().where(Judgment.topic_id == every.selected_columns.id))))


def ungraded_pairs(session: Session, track: Track) -> list[tuple[str, str]]:
    """The pooled or judged pairs that have no official grade, as (topic, document)."""
    topics = topic_ids(track)
    graded = exists().where(same_pair(OfficialGrade, PoolPair))
    pooled = documents_by_topic(session, PoolPair, PoolPair.topic_id.in_(topics), ~graded)
    undecided = OfficialGrade.topic_id.in_(topics), OfficialGrade.grade.is_(None)
    return _named_pairs(session, track, pooled, documents_by_topic(session, OfficialGrade, *undecided))


def open_disagreements(session: Session, track: Track) -> list[tuple[str, str]]:
    """The pairs whose grades differ and that nobody has adjudicated, as (topic, document)."""
    found = documents_by_topic(session, OfficialGrade, OfficialGrade.topic_id.in_(topic_ids(track)), OPEN_DISAGREEMENT)
    return _named_pairs(session, track, found)


def counted_models(session: Session, track: Track) -> list[str]:
    """The model sources whose labels the organiser has let into the official grades."""
    counting = (model for model, counts in model_sources(session, track).items() if counts)
    return list(user_names(session, counting).values())


def _named_pairs(session: Session, track: Track, *sets: dict[int, list[str]]) -> list[tuple[str, str]]:
    return [
        (name, document)
        for topic, name in topic_names(session, track).items()
        for document in sorted(document for each in sets for document in each.get(topic, ()))
    ]


def _joined_grades(track: Track, table: Any, *conditions: ColumnElement[bool]) -> Any:
    columns = table.topic_id, joined(table.document), joined(cast(table.grade, Text))
    return select(*columns).where(table.topic_id.in_(topic_ids(track)), *conditions).group_by(table.topic_id)


def _qrels(session: Session, track: Track, table: Any, *conditions: ColumnElement[bool]) -> Qrels:
    rows = session.execute(_joined_grades(track, table, *conditions))
    parts = {topic: (documents, grades) for topic, documents, grades in rows}
    return _assembled(track.name, topic_names(session, track), parts)


def _assembled(name: str, topics: dict[int, str], parts: dict[int, tuple[str, str]]) -> Qrels:
    """Qrels from each topic's joined documents and joined grades."""
    present = [topic for topic in topics if topic in parts]
    documents, grades = ([parts[topic][at] + SEPARATOR for topic in present] for at in (0, 1))
    codes = np.repeat(np.arange(len(present), dtype=np.int32), [each.count(SEPARATOR) for each in grades])
    ids = _split(documents)
    values = texts.to_numpy(texts.cast(_split(grades), pa.int64())).copy()
    qrels = Qrels(
        name=name, topics=[topics[topic] for topic in present], topic_codes=codes, documents=ids, grades=values
    )
    # An aggregate promises no order, though an index nearly always gives one.
    falls = texts.to_numpy(kernels.call_function("greater", [ids[:-1], ids[1:]]))
    if not (falls & (codes[:-1] == codes[1:])).any():
        return qrels
    by_id = texts.to_numpy(kernels.call_function("array_sort_indices", [ids])).astype(np.int64)
    return qrels.select(by_id[np.argsort(codes[by_id], kind="stable")])


def _split(parts: list[str]) -> texts.Texts:
    """The values in these texts, each of which ends with a separator, without making a Python string of any."""
    content = "".join(parts).encode()
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord(SEPARATOR))
    return texts.from_buffer(content.replace(SEPARATOR.encode(), b""), np.append(0, ends - np.arange(len(ends))))
