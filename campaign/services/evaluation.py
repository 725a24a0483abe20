"""Scoring a track's stored runs on its current official grades."""

from collections.abc import Sequence

from campaign.db import rankings
from campaign.db.models.tracks import Track
from campaign.errors import NotFoundError, StateError, sample
from campaign.measures.names import printed_names
from campaign.measures.scoring import Options, Scores, score
from campaign.services import grades, runs
from campaign.services.context import Context
from campaign.services.permissions import Action

# Pools are incomplete, so these always stand beside a track's own measures.
BESIDE_OFFICIAL = ("bpref", "unj_10")


def check_measures(measures: Sequence[str], trec_eval: int) -> None:
    printed_names(measures, version=trec_eval)


def official_measures(track: Track) -> list[str]:
    """The printed names of the measures in the track's official table; the first ranks the runs."""
    names = (printed_names([measure], version=track.trec_eval) for measure in [*track.measures, *BESIDE_OFFICIAL])
    return list(dict.fromkeys(name for some in names for name in some))


def options_of(track: Track) -> Options:
    """A track averages over every topic that has judgments, whether or not a run answered it."""
    size = track.collection.document_count if track.collection and not track.collection.partial else 0
    return Options(version=track.trec_eval, level=track.relevant_from, complete=True, collection_size=size)


def evaluate(ctx: Context, track: str, measures: Sequence[str] = (), tags: Sequence[str] = ()) -> Scores:
    """Every current run, or those named, on the given measures or else the official ones."""
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        session, found = work.session, work.track
        chosen = sorted(runs.current_runs(session, found), key=lambda run: run.tag)
        if unknown := set(tags) - {run.tag for run in chosen}:
            raise NotFoundError(f"{track} has no run {sample(sorted(unknown))}", "Check it against the list of runs")
        if not chosen:
            raise StateError(f"{track} has no runs", "Submit some first")
        qrels = grades.official_qrels(session, found)
        if not len(qrels):
            raise StateError(f"{track} has no official grades yet", "Judge its pool, or import judgments")
        stored = rankings.load(
            session, found.id, [run for run in chosen if not tags or run.tag in tags], found.trec_eval
        )
    return score(stored, qrels, measures or official_measures(found), options_of(found))
