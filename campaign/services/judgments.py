"""Saving what an assessor says of a pair. Nothing is overwritten: each save, and each undo, is one more row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import bindparam, exists, insert, select, update

from campaign.db.models.judgments import Judgment
from campaign.db.models.pools import Assignment, Handover
from campaign.db.models.tracks import Topic, Track
from campaign.errors import InputError, LimitError, StateError
from campaign.services import official, seats
from campaign.services.context import Context, TrackWork
from campaign.services.judging_queries import (
    ASSESSOR,
    DOCUMENT,
    MADE_HERE,
    TOPIC,
    assessor_of,
    caller,
    get_topic,
    milliseconds,
    not_assigned,
    same_pair,
)
from campaign.services.judgment_history import history_of, not_undone, order_of
from campaign.services.permissions import Action

LONGEST_NOTE = 10_000
LONGEST_KEY = 100
MOST_PASSAGES = 100
LARGEST_ORDER = 2**53 - 1  # what JavaScript counts exactly
# A longer time on one document was a break, and would spoil the pace.
LONGEST_SECONDS = 600.0

_KEYED = select(Judgment).where(Judgment.assessor_id == ASSESSOR, Judgment.key == bindparam("key"))
_LAST_TIME = MADE_HERE.with_only_columns(Judgment.at).limit(1)
_SEATS = select(Assignment.seat, Assignment.assessor_id, Assignment.done).where(
    Assignment.topic_id == TOPIC, Assignment.document == DOCUMENT
)
_ADD = insert(Judgment)
_SIT = (
    update(Assignment)
    .where(Assignment.topic_id == bindparam("in_topic"), Assignment.document == bindparam("of_document"))
    .where(Assignment.seat == bindparam("number"))
    .values(skipped=0)
)


class Status(StrEnum):
    SAVED = "saved"
    REPEATED = "repeated"  # it had arrived before
    SUPERSEDED = "superseded"  # something said later had arrived before


@dataclass(frozen=True)
class Saved:
    """What became of a save, and what now stands as the assessor's judgment of the pair."""

    status: Status
    topic: str
    document: str
    grade: int | None
    cannot_judge: bool
    order: int


def record(
    ctx: Context,
    track: str,
    topic: str,
    document: str,
    grade: int | None = None,
    *,
    cannot_judge: bool = False,
    note: str | None = None,
    passages: Sequence[str] | None = None,
    seconds: float | None = None,
    key: str | None = None,
    order: int | None = None,
) -> Saved:
    """Grade a pair that is assigned to the caller, or pass it on with `cannot_judge`. On return it is on disk.

    A `note` or the marked `passages` stay as they were unless given. A client that retries names each save with a
    `key`, and gives as its `order` the time of the key press in milliseconds, or the item's order + 1 if that is more.
    """
    if (grade is None) != cannot_judge:
        raise InputError('A judgment is either a grade or "cannot judge"', "Give exactly one of them")
    check_remarks(note, passages)
    _check_delivery(key, order, seconds)
    with ctx.write(track, Action.JUDGE) as work:
        if grade is not None:
            check_grade(work.track, grade)
        row = get_topic(work, topic)
        history = history_of(work.session, assessor_of(work), row.id, document)
        last = history[-1] if history else None
        said = {
            "grade": grade,
            "cannot_judge": cannot_judge,
            "note": last and last.note if note is None else well_formed(note).strip() or None,
            "passages": last and last.passages if passages is None else list(map(well_formed, passages)) or None,
        }
        if status := _arrived(work, history, key, order, said):
            return _standing(status, row, history[-1])
        seconds = _since_last(work) if seconds is None else min(seconds, LONGEST_SECONDS)
        return _append(work, row, document, last, said | {"seconds": seconds, "key": key, "order": order})


def undo(
    ctx: Context,
    track: str,
    topic: str | None = None,
    document: str | None = None,
    *,
    key: str | None = None,
    order: int | None = None,
) -> Saved:
    """Take back the caller's last judgment of a pair, or their last of all. What they had said before stands again."""
    _check_delivery(key, order, None)
    with ctx.write(track, Action.JUDGE) as work:
        if topic is None or document is None:
            target = _keyed(work, key) or _last_standing(work)
            row, document = work.session.get_one(Topic, target.topic_id), target.document
        else:
            row = get_topic(work, topic)
        history = history_of(work.session, assessor_of(work), row.id, document)
        if status := _arrived(work, history, key, order, None):
            return _standing(status, row, history[-1])
        *earlier, target = not_undone(history)
        if not earlier or target.import_id:
            raise _nothing_to_undo()
        said = {name: getattr(earlier[-1], name) for name in ("grade", "cannot_judge", "note", "passages")}
        return _append(work, row, document, history[-1], said | {"key": key, "order": order, "undoes_id": target.id})


def check_grade(track: Track, grade: int) -> None:
    if isinstance(grade, bool) or grade not in track.scale:
        raise InputError(f"The grade {grade!r} is not on the scale", f"Use one of {', '.join(map(str, track.scale))}")


def check_remarks(note: str | None, passages: Sequence[str] | None = None) -> None:
    if len(note or "") > LONGEST_NOTE:
        raise LimitError(f"A note has at most {LONGEST_NOTE:,} characters", "Shorten it")
    if passages and (len(passages) > MOST_PASSAGES or max(map(len, passages)) > LONGEST_NOTE):
        raise LimitError(f"At most {MOST_PASSAGES} passages of {LONGEST_NOTE:,} characters can be marked", "Mark less")


def well_formed(text: str) -> str:
    """A browser's selection can end in half of a surrogate pair, which could be stored as JSON but never shown."""
    return text.encode(errors="replace").decode()


def _check_delivery(key: str | None, order: int | None, seconds: float | None) -> None:
    if key is not None and not 0 < len(key) <= LONGEST_KEY:
        raise InputError(f"A save's key has 1 to {LONGEST_KEY} characters", "Use a UUID")
    if order is not None and not 0 <= order <= LARGEST_ORDER:
        raise InputError(f"A save's order cannot be {order}", "Use the milliseconds since 1970")
    if seconds is not None and not 0 <= seconds < math.inf:
        raise InputError(f"The time spent cannot be {seconds} seconds", "Give a number from 0 up, or none")


def _keyed(work: TrackWork, key: str | None) -> Judgment | None:
    return None if key is None else work.session.scalar(_KEYED, caller(work, key=key))


def _arrived(
    work: TrackWork, history: Sequence[Judgment], key: str | None, order: int | None, said: dict[str, Any] | None
) -> Status | None:
    """Why this save, or this undo if nothing is `said`, must not be stored."""
    if earlier := _keyed(work, key):
        alike = (
            earlier.undoes_id is not None
            if said is None
            else (earlier.grade, earlier.undoes_id) == (said["grade"], None)
        )
        if earlier not in history or not alike:
            raise InputError(f"The key {key!r} was used for another save", "Give each save a new key")
        return Status.REPEATED
    if not history:
        return None
    last = history[-1]
    if order is not None and order != order_of(last):
        return Status.SUPERSEDED if order < order_of(last) else None
    if said is None:  # with neither key nor order, a second undo cannot be told from a retry, and goes further back
        unchanged = order is not None and last.undoes_id is not None
    else:
        unchanged = all(getattr(last, name) == value for name, value in said.items())
    return Status.REPEATED if unchanged and key is None and last.import_id is None else None


def _last_standing(work: TrackWork) -> Judgment:
    undoing = Judgment.__table__.alias("undoing").c
    undone = exists().where(same_pair(undoing, Judgment), undoing.undoes_id == Judgment.id)
    if found := work.session.scalar(MADE_HERE.where(Judgment.undoes_id.is_(None), ~undone).limit(1), caller(work)):
        return found
    raise _nothing_to_undo()


def _nothing_to_undo() -> StateError:
    return StateError("There is no judgment of yours to undo")


def _since_last(work: TrackWork) -> float | None:
    """For a client that does not time the assessor: the time since their last save, unless that was a break."""
    last = work.session.connection().scalar(_LAST_TIME, caller(work))
    seconds = (work.now - last).total_seconds() if last else math.inf
    return seconds if 0 <= seconds <= LONGEST_SECONDS else None


def _append(work: TrackWork, topic: Topic, document: str, last: Judgment | None, row: dict[str, Any]) -> Saved:
    """Add this row to the log. The statements bypass the session, whose flush would cost more than they do."""
    session, assessor = work.session, assessor_of(work)
    seat = _seat_for(work, topic, document, row["cannot_judge"])
    if row["order"] is None:
        row["order"] = min(max(milliseconds(work.now), order_of(last) + 1 if last else 0), LARGEST_ORDER)
    whose = {"topic_id": topic.id, "document": document, "assessor_id": assessor, "at": work.now}
    session.connection().execute(_ADD, row | whose)
    if seat and row["cannot_judge"]:
        pair = Assignment.topic_id == topic.id, Assignment.document == document
        seats.vacate(session, *pair, Assignment.seat == seat)
        seats.fill(session, work.track, *pair)
    elif seat:
        place = {"in_topic": topic.id, "of_document": document, "number": seat}
        session.connection().execute(_SIT, place | {"assessor_id": assessor, "done": row["grade"] is not None})
    official.refresh_pair(session, work.track, topic, document)
    return Saved(Status.SAVED, topic.name, document, row["grade"], row["cannot_judge"], row["order"])


def _seat_for(work: TrackWork, topic: Topic, document: str, cannot_judge: bool) -> int | None:
    """The caller's seat on a pair. For a grade, one that they lost is cleared for them again unless it is done."""
    session, assessor = work.session, assessor_of(work)
    held = session.connection().execute(_SEATS, {"topic": topic.id, "document": document}).all()
    if own := next((each.seat for each in held if each.assessor_id == assessor), None):
        return own
    former = session.get(Handover, (topic.id, document, assessor))
    if former is None:
        raise not_assigned(topic, document)
    if cannot_judge:
        return None
    if not any(each.seat == former.seat and not each.done for each in held):
        raise StateError(f"Document {document} of topic {topic.name} was passed on and needs no grade from you")
    number = former.seat
    seats.vacate(session, Assignment.topic_id == topic.id, Assignment.document == document, Assignment.seat == number)
    return number


def _standing(status: Status, topic: Topic, judgment: Judgment) -> Saved:
    return Saved(status, topic.name, judgment.document, judgment.grade, judgment.cannot_judge, order_of(judgment))
