"""Judgments from a file: one journalled batch that may reach outside the pool, and can be retracted."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from sqlalchemy import delete, exists, select

from campaign.db.bulk import insert_columns
from campaign.db.models.judgments import Import, Judgment, ModelSource, NamedPrimary
from campaign.db.models.pools import Assignment
from campaign.db.models.tracks import Membership, Topic
from campaign.db.models.users import User
from campaign.errors import InputError, NotFoundError, Problem, StateError, counted, sample
from campaign.formats.columns import MAX_PROBLEMS
from campaign.formats.pairs import refuse
from campaign.formats.qrels import Qrels, read_qrels, write_qrels
from campaign.formats.streams import Source, Upload
from campaign.progress import Progress, silent
from campaign.services import collections, official, seats
from campaign.services.context import Context, TrackWork
from campaign.services.document_ids import long_ids
from campaign.services.judging_queries import has_part, model_sources, topic_ids, unretracted
from campaign.services.judgment_history import repeat_undos
from campaign.services.judgments import check_grade
from campaign.services.members import ensure_user, find_user
from campaign.services.permissions import Action
from campaign.services.topic_ids import TopicIds


@dataclass(frozen=True)
class Imported:
    number: int
    assessor: str
    new_user: bool
    judgments: int
    topics: int
    changes: official.Changes


@dataclass(frozen=True)
class Batch:
    """A track's imports are numbered from 1."""

    number: int
    assessor: str
    model: bool
    file_name: str
    judgments: int
    changed: int
    imported_at: datetime
    retracted_at: datetime | None


def import_judgments(
    ctx: Context,
    track: str,
    source: Source | Qrels,
    assessor: str,
    *,
    model: bool = False,
    grade_map: Mapping[int, int] | None = None,
    layout: str = "trec",
    encoding: str | None = None,
    progress: Progress = silent,
) -> Imported:
    """Take in qrels as one assessor's, or with `model` as a model's labels. Any problem refuses the whole file."""
    with ctx.read(track, Action.IMPORT_JUDGMENTS) as work:
        progress("Checking the judgments", 0, None)
        for grade in (grade_map or {}).values():
            check_grade(work.track, grade)
        if grade_map and layout != "cranfield":
            grade_map = {grade: grade for grade in work.track.scale} | dict(grade_map)
        qrels = read_qrels(_as_file(source), TopicIds.of(work.session, work.track).rename, encoding, layout, grade_map)
        documents = qrels.documents.to_pylist()
        missing = collections.missing_documents(work.session, work.track.collection, set(documents))
        _checked_topics(work, qrels, _unknown_documents(qrels, documents, missing) + long_ids(qrels))

    progress("Storing the judgments", 0, None)
    with ctx.write(track, Action.IMPORT_JUDGMENTS) as work:
        topics = _checked_topics(work, qrels, [])  # the topics or the scale may have been edited meanwhile
        new_user = find_user(work.session, assessor) is None
        user = ensure_user(work, assessor)
        _declare(work, user, model)
        batch = Import(track_id=work.track.id, assessor_id=user.id, model=model, imported_at=work.now, changed=0)
        batch.file_name, batch.judgments = Path(qrels.name).name, len(qrels)
        work.session.add(batch)
        work.session.flush()
        rows = {
            "topic_id": np.array(topics)[qrels.topic_codes].tolist(),
            "document": documents,
            "grade": qrels.grades.tolist(),
        }
        same = {
            "assessor_id": user.id,
            "import_id": batch.id,
            "at": work.now,
            "cannot_judge": False,
            "adjudication": False,
        }
        insert_columns(work.session, Judgment, rows, **same)
        counts = model_sources(work.session, work.track).get(user.id, True)
        changes = _follow(work, batch, topics) if counts else official.Changes()
        batch.changed, number = changes.total, len(_batches(work))
        summary = (
            f"Import {number}: {counted(len(qrels), 'model label' if model else 'judgment')} by {user.name}; {changes}"
        )
        work.record("judgments.import", summary, file=qrels.name, grade_map=list((grade_map or {}).items()))
        return Imported(number, user.name, new_user, len(qrels), len(topics), changes)


def retract(ctx: Context, track: str, number: int) -> official.Changes:
    """Make it as if an import had not happened: what its assessor said before counts again."""
    with ctx.write(track, Action.IMPORT_JUDGMENTS) as work:
        session, batches = work.session, _batches(work)
        if not 1 <= number <= len(batches):
            raise NotFoundError(f"{track} has no import {number}", "Find its number in the list of imports")
        batch, name = batches[number - 1]
        if batch.retracted_at:
            raise StateError(f"Import {number} is already retracted")
        batch.retracted_at = work.now
        every = topic_ids(work.track, left_out_too=True)
        if batch.model and all(other.retracted_at for other, _ in batches if other.assessor_id == batch.assessor_id):
            session.delete(session.get_one(ModelSource, (work.track.id, batch.assessor_id)))
        repeat_undos(work, batch)
        touched = every.where(exists().where(Judgment.topic_id == Topic.id, Judgment.import_id == batch.id))
        # A primary assessor with no part left in a topic would cost it every grade on which the others differ.
        gone = touched.where(~has_part(batch.assessor_id))
        session.execute(
            delete(NamedPrimary).where(NamedPrimary.assessor_id == batch.assessor_id, NamedPrimary.topic_id.in_(gone))
        )
        changes = _follow(work, batch, list(session.scalars(touched)))
        seats.hand_out(session, work.track, every)
        work.record("judgments.retract", f"Retracted import {number} by {name}; {changes}")
        return changes


def list_imports(ctx: Context, track: str) -> list[Batch]:
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        return [
            Batch(
                number,
                name,
                each.model,
                each.file_name,
                each.judgments,
                each.changed,
                each.imported_at,
                each.retracted_at,
            )
            for number, (each, name) in enumerate(_batches(work), 1)
        ]


def _batches(work: TrackWork) -> list[tuple[Import, str]]:
    query = select(Import, User.name).join(User).where(Import.track_id == work.track.id).order_by(Import.id)
    return [(batch, name) for batch, name in work.session.execute(query)]


def _follow(work: TrackWork, batch: Import, topics: list[int]) -> official.Changes:
    """Bring the queue and the official grades into line with a batch that has come or gone."""
    changes = official.refresh_topics(work.session, work.track, topics, batch)
    every = topic_ids(work.track, left_out_too=True)
    seats.match_judgments(work.session, Assignment.assessor_id == batch.assessor_id, Assignment.topic_id.in_(every))
    return changes


def _declare(work: TrackWork, user: User, model: bool) -> None:
    """Within a track a name is a person's or a model's, never both, or labels could pass for judgments."""
    session, track = work.session, work.track
    if user.id in model_sources(session, track):
        if not model:
            raise InputError(
                f"{user.name} is a model in {track.name}", "Import this as model labels, or under another name"
            )
    elif model:
        judged = exists().where(
            Judgment.assessor_id == user.id, Judgment.topic_id.in_(topic_ids(track, left_out_too=True)), unretracted()
        )
        member = exists().where(Membership.track_id == track.id, Membership.user_id == user.id)
        if session.scalar(select(judged | member)):
            raise InputError(f"{user.name} is a person in {track.name}", "Give the model a name of its own")
        session.add(ModelSource(track_id=track.id, assessor_id=user.id, counted=False))


def _as_file(source: Source | Qrels) -> Source:
    """Qrels that were put together in memory get the same checks as a file."""
    if not isinstance(source, Qrels):
        return source
    content = io.BytesIO()
    write_qrels(source, content)
    return Upload(source.name, content.getvalue())


def _unknown_documents(qrels: Qrels, documents: list[str], missing: set[str]) -> list[Problem]:
    remedy = "Correct the id, or load the collection as partial if it has only some documents"
    return [
        Problem("unknown-document", f"The collection has no document {document}", remedy, qrels.name, qrels.line(row))
        for row, document in enumerate(documents if missing else ())
        if document in missing
    ]


def _checked_topics(work: TrackWork, qrels: Qrels, further: list[Problem]) -> list[int]:
    """The row id of each of the qrels' topics, unless a topic or a grade is wrong or there are `further` problems."""
    known, scale = TopicIds.of(work.session, work.track), list(work.track.scale)
    problems = known.unknown(qrels.topics, qrels.topic_codes, np.asarray(qrels.lines), qrels.name)
    for row in np.flatnonzero(~np.isin(qrels.grades, scale))[:MAX_PROBLEMS].tolist():
        grade = int(qrels.grades[row])
        nearest = min(scale, key=lambda each: abs(each - grade))
        cause = f"The grade {grade} is not on the track's scale ({sample(scale, 12)})"
        remedy = f"Correct it, or map it as in --grade-map {grade}={nearest}"
        problems.append(Problem("grade", cause, remedy, qrels.name, qrels.line(row)))
    refuse(problems + further)
    return [known.rows[name] for name in qrels.topics]
