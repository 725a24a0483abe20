"""What a change of settings means for stored data: it is brought along, or the change is refused."""

from collections.abc import Collection, Mapping

import numpy as np
from sqlalchemy import select

from campaign.db import rankings
from campaign.db.models.runs import Run, RunRanking
from campaign.errors import StateError, counted, sample
from campaign.formats import texts
from campaign.measures.ranking import Ranking, rank, share_vocabulary
from campaign.services import collections, grades, run_checks, runs
from campaign.services.context import TrackWork
from campaign.services.topic_ids import TopicIds


def rank_again(work: TrackWork, trec_eval: int) -> dict[int, Ranking]:
    """Rankings, by run id, of the runs that have none for this version. It is slow, so it precedes the write."""
    unranked = _unranked(work, trec_eval)
    if not unranked:
        return {}
    rename = TopicIds.of(work.session, work.track).rename
    ranked = [rank(run_checks.stored_lines(work.session, run, rename), trec_eval) for run in unranked]
    return {run.id: ranking for run, ranking in zip(unranked, share_vocabulary(ranked), strict=True)}


def follow(work: TrackWork, changed: Collection[str], ranked: Mapping[int, Ranking]) -> None:
    """Called once the track holds its new settings, in the same transaction."""
    session, track = work.session, work.track
    if "grades" in changed and (lost := sorted(grades.grades_in_use(session, track) - track.scale.keys())):
        raise StateError(f"Judgments use the grade {sample(lost)}", "Keep it on the scale")
    if "grade_rule" in changed or "relevant_from" in changed:
        grades.refresh(session, track)
    if "trec_eval" in changed and (unranked := _unranked(work, track.trec_eval)):
        if any(run.id not in ranked for run in unranked):
            raise StateError("A run was submitted while the others were being ranked again", "Try again")
        rankings.store(session, track.id, unranked, [ranked[run.id] for run in unranked], track.trec_eval)
    if "collection" in changed and track.collection:
        _require_documents(work)


def _unranked(work: TrackWork, trec_eval: int) -> list[Run]:
    ranked = set(work.session.scalars(select(RunRanking.run_id).where(RunRanking.trec_eval == trec_eval)))
    return [run for run in runs.current_runs(work.session, work.track) if run.id not in ranked]


def _require_documents(work: TrackWork) -> None:
    session, track = work.session, work.track
    stored = rankings.load(session, track.id, runs.current_runs(session, track), track.trec_eval)
    if not stored:
        return
    used = np.zeros(len(stored[0].vocabulary), bool)
    for ranking in stored:
        used[ranking.codes] = True
    listed = texts.take(stored[0].vocabulary, np.flatnonzero(used)).to_pylist()
    if missing := collections.missing_documents(session, track.collection, listed):
        raise StateError(
            f"That collection lacks {counted(len(missing), 'document')} of the track's runs: {sample(sorted(missing))}",
            "Choose the collection that the runs searched, or load this one with --partial",
        )
