"""What an assessor has said of a pair over time, and what is left of it after undos and retractions."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from campaign.db.models.judgments import Import, Judgment
from campaign.services.context import TrackWork
from campaign.services.judging_queries import (
    ASSESSOR,
    DOCUMENT,
    LATEST_OWN,
    MADE_HERE,
    TOPIC,
    milliseconds,
    same_pair,
    unretracted,
)

_HISTORY = (
    select(Judgment)
    .where(Judgment.assessor_id == ASSESSOR, Judgment.topic_id == TOPIC, Judgment.document == DOCUMENT)
    .where(~Judgment.adjudication, unretracted())
    .order_by(Judgment.id)
)


def history_of(session: Session, assessor: int, topic: int, document: str) -> Sequence[Judgment]:
    """The oldest first, without what was retracted."""
    return session.scalars(_HISTORY, {"assessor": assessor, "topic": topic, "document": document}).all()


def not_undone(history: Sequence[Judgment]) -> list[Judgment]:
    """The saves and imports that no undo took back, after a blank that stands for having said nothing."""
    undone = {each.undoes_id for each in history}
    return [Judgment(cannot_judge=False), *(each for each in history if not each.undoes_id and each.id not in undone)]


def order_of(judgment: Judgment) -> int:
    return milliseconds(judgment.at) if judgment.order is None else judgment.order


def repeat_undos(work: TrackWork, retracted: Import) -> None:
    """An undo copies the grade that stood before. Where that came from this import, copy what stands without it."""
    session, imported = work.session, Judgment.__table__.alias("imported").c
    covered = exists().where(same_pair(imported, Judgment), imported.import_id == retracted.id)
    undos = MADE_HERE.where(Judgment.undoes_id.is_not(None), covered, LATEST_OWN)
    for undo in session.scalars(undos, {"track": work.track.id, "assessor": retracted.assessor_id}).all():
        stands = not_undone(history_of(session, retracted.assessor_id, undo.topic_id, undo.document))[-1]
        if stands.grade != undo.grade:
            kept = {name: getattr(undo, name) for name in ("topic_id", "document", "assessor_id", "undoes_id", "order")}
            session.add(Judgment(**kept, grade=stands.grade, note=stands.note, passages=stands.passages, at=work.now))
    session.flush()
