"""Each run's file against its receipt, and its stored rankings against those made again from the file."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import zstandard
from sqlalchemy import select
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import Session

from campaign.db import rankings
from campaign.db.models.runs import Run, RunRanking
from campaign.db.models.tracks import Track
from campaign.errors import StorageError
from campaign.formats import texts
from campaign.measures.ranking import Ranking, rank
from campaign.services import run_checks
from campaign.services.names import topic_key

_RUNS_AT_ONCE = 50


def faults(session: Session, track: Track) -> Iterator[str]:
    """Of every version of every run, the replaced and withdrawn ones too."""
    intact = set()
    for run in session.scalars(select(Run).where(Run.track_id == track.id).order_by(Run.id)).all():
        if _file_is_intact(session, run):
            intact.add(run.id)
        else:
            yield f"The file of {_name(run)} is missing or does not match its SHA-256"
    if not _vocabulary_is_sound(session, track):
        yield "The document ids that the rankings share are damaged"
        return
    ranked = select(Run).join(RunRanking).where(Run.track_id == track.id).order_by(Run.id)
    for version in session.scalars(select(RunRanking.trec_eval).distinct()).all():
        runs = [run for run in session.scalars(ranked.where(RunRanking.trec_eval == version)) if run.id in intact]
        for start in range(0, len(runs), _RUNS_AT_ONCE):
            some = runs[start : start + _RUNS_AT_ONCE]
            for run, stored in zip(some, _readable(session, some, version), strict=True):
                again = rank(run_checks.stored_lines(session, run, topic_key), version)
                if stored is None or not _same(stored, again):
                    yield f"The ranking of {_name(run)} for trec_eval {version} is not that of its file"
                elif (run.lines, run.topics) != (len(again.codes), len(again.topics)):
                    yield f"The receipt of {_name(run)} miscounts its lines or topics"


def _name(run: Run) -> str:
    return f"run {run.tag}" + f" (version {run.version})" * (run.version > 1)


def _file_is_intact(session: Session, run: Run) -> bool:
    try:
        content = run_checks.submitted_bytes(session, run)
    except (NoResultFound, zstandard.ZstdError, MemoryError):
        return False
    return (len(content), hashlib.sha256(content).hexdigest()) == (run.size, run.sha256)


def _vocabulary_is_sound(session: Session, track: Track) -> bool:
    try:
        ids = rankings.vocabulary(session, track.id)
        ids.validate(full=True)
    except (StorageError, ValueError, pa.ArrowException):
        return False
    return len(texts.encode(ids)[1]) == len(ids)


def _readable(session: Session, runs: Sequence[Run], version: int) -> list[Ranking | None]:
    """The runs' stored rankings, with None for any that cannot be read."""
    try:
        return [*rankings.load(session, runs[0].track_id, runs, version)]
    except (StorageError, ValueError, OverflowError):
        return [None] if len(runs) == 1 else [_readable(session, [run], version)[0] for run in runs]


def _same(stored: Ranking, again: Ranking) -> bool:
    return (
        [*map(topic_key, stored.topics)] == again.topics
        and np.array_equal(stored.offsets, again.offsets)
        and bool(((stored.codes >= 0) & (stored.codes < len(stored.vocabulary))).all())
        and texts.take(stored.vocabulary, stored.codes).equals(texts.take(again.vocabulary, again.codes))
    )
