"""What must hold in a track but no constraint enforces. Each rule is a query for what breaks it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session

from campaign.db.models.judgments import Import, Judgment
from campaign.db.models.pools import Assignment, PoolPair
from campaign.db.models.releases import Release
from campaign.db.models.runs import Run, RunRanking, RunStatus
from campaign.db.models.tracks import JournalEntry, Membership, Role, Team, Topic, Track
from campaign.db.models.users import User
from campaign.errors import sample
from campaign.services.judging_queries import LATEST_GRADE, same_pair, unretracted
from campaign.services.permissions import SINCE_RELEASED


def faults(session: Session, track: Track) -> Iterator[str]:
    for rule, query in _rules(track).items():
        if broken := session.execute(query).all():
            yield f"{rule}: {sample(sorted('/'.join(map(str, row)) for row in broken))}"
    yield from _unjournalled(session, track)
    releases = session.scalars(select(Release.number).where(Release.track_id == track.id)).all()
    if sorted(releases) != [*range(1, len(releases) + 1)] or bool(releases) != (track.phase in SINCE_RELEASED):
        yield f"The track is {track.phase}, and its releases are: {sample(sorted(releases)) or 'none'}"


def _rules(track: Track) -> dict[str, Select[*tuple[Any, ...]]]:
    runs = select(Run.tag).where(Run.track_id == track.id)
    ranked = exists().where(RunRanking.run_id == Run.id, RunRanking.trec_eval == track.trec_eval)
    teams = select(Team.id).where(Team.track_id == track.id)
    members = select(User.name).join(Membership).where(Membership.track_id == track.id)
    in_team = exists().where(Team.id == Membership.team_id, Team.track_id == track.id)
    judgments = select(Topic.name, Judgment.document).join(Judgment).where(Topic.track_id == track.id)
    seats = select(Topic.name, Assignment.document).join(Assignment).where(Topic.track_id == track.id)
    graded = exists().where(
        same_pair(Judgment, Assignment), Judgment.assessor_id == Assignment.assessor_id, LATEST_GRADE
    )
    imported = judgments.with_only_columns(Judgment.import_id, func.count().label("rows")).select_from(Topic)
    stored = imported.group_by(Judgment.import_id).subquery()
    imports = select(Import.file_name).outerjoin(stored, stored.c.import_id == Import.id)
    return {
        "Runs have no ranking for the track's trec_eval": runs.where(Run.status == RunStatus.CURRENT, ~ranked),
        "Runs belong to a team of another track": runs.where(Run.team_id.not_in(teams)),
        "Participants have no team in the track": members.where(Membership.role == Role.PARTICIPANT, ~in_team),
        "Judgments have a grade that is not on the scale": judgments.where(
            Judgment.grade.not_in(list(track.scale)), unretracted()
        ),
        "Imports do not have the judgments that they brought": imports.where(
            Import.track_id == track.id, func.coalesce(stored.c.rows, 0) != Import.judgments
        ),
        "Assigned pairs are not in the pool": seats.where(~exists().where(same_pair(PoolPair, Assignment))),
        "The queue and the judgments differ on whether pairs are done": seats.where(Assignment.done != graded),
    }


def _unjournalled(session: Session, track: Track) -> Iterator[str]:
    """A run and its journal entry are stored together, so either alone shows that the other was lost."""
    entries = select(JournalEntry.details).where(
        JournalEntry.track_id == track.id, JournalEntry.action.in_(["run.submit", "run.replace"])
    )
    journalled = {(details["run_id"], details["sha256"]) for details in session.scalars(entries)}
    stored = {(*row,) for row in session.execute(select(Run.id, Run.sha256).where(Run.track_id == track.id))}
    if differing := sorted({sha256[:12] for _, sha256 in journalled ^ stored}):
        yield f"The journal and the stored runs differ on the files whose SHA-256 starts: {sample(differing)}"
