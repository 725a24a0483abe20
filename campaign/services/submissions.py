"""Checking and submitting runs. A call stores all of its runs or none, and a refusal costs no quota."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import select

from campaign.db import rankings
from campaign.db.models.runs import Run, RunFile, RunStatus
from campaign.db.models.tracks import Phase, Team
from campaign.errors import InputError, Problem, StateError, counted
from campaign.formats.streams import Source
from campaign.progress import Progress, silent
from campaign.services import answers, members, run_checks, runs, terms
from campaign.services.context import Context, TrackWork
from campaign.services.names import checked_name, name_key
from campaign.services.permissions import SINCE_RELEASED, Action
from campaign.services.run_checks import Checked, Rules


@dataclass(frozen=True)
class Submission:
    """A run file. `team` is the caller's own unless named; `tag` overrides the file's."""

    source: Source
    team: str | None = None
    tag: str | None = None
    answers: Mapping[str, Any] = field(default_factory=dict)
    encoding: str | None = None


@dataclass(frozen=True)
class Terms:
    """`replace` makes a new version of the team's run of the same tag. The rest is for organisers.

    `teams` maps a run's tag or file name to its team. A run added after a release is unofficial unless said otherwise.
    """

    replace: bool = False
    late: bool = False
    official: bool | None = None
    teams: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Report:
    """What a check found. The run's content is sound if `problems` is empty."""

    file: str
    tag: str
    lines: int
    topics: int
    problems: list[Problem]
    warnings: list[Problem]


@dataclass(frozen=True)
class Submitted:
    receipts: list[runs.RunView]
    new_teams: list[str]


@dataclass
class _Entry:
    submission: Submission
    checked: Checked
    tag: str
    team: str = ""


def check(ctx: Context, track: str, submissions: Sequence[Submission], progress: Progress = silent) -> list[Report]:
    """Check the files' content as `submit` does, and store nothing. The tag of a visible run draws a warning."""
    _, entries = _checked(ctx, track, Action.CHECK_RUN, submissions, progress)
    with ctx.read(track, Action.CHECK_RUN) as work:
        current = runs.current_runs(work.session, work.track)
        taken = {run.tag for run in current if run.team_id == work.team_id or work.may(Action.VIEW_ALL_RUNS)}
    for entry in entries:
        if entry.tag and entry.tag in taken:
            cause, remedy = f"The tag {entry.tag} is already in use", "Choose another, unless this replaces your run"
            entry.checked.warnings.append(Problem("tag-taken", cause, remedy, entry.checked.name))
        taken.add(entry.tag)
    return [
        Report(each.name, entry.tag, len(each.lines), len(each.ranking.topics), each.problems, each.warnings)
        for entry in entries
        for each in [entry.checked]
    ]


def submit(
    ctx: Context, track: str, submissions: Sequence[Submission], how: Terms | None = None, progress: Progress = silent
) -> Submitted:
    """Store the runs, or raise an InputError with every problem of every file."""
    how, arrival = how or Terms(), ctx.clock()  # the time of the check must never make a run late
    rules, entries = _checked(ctx, track, Action.SUBMIT_RUN, submissions, progress)
    problems = [problem for entry in entries for problem in entry.checked.problems]
    # Tags and quotas are judged under the track's lock. A run that is refused anyway need not wait for it.
    with (ctx.read if problems else ctx.write)(track, Action.SUBMIT_RUN) as locked:
        work = locked.at(arrival)
        if how.late or how.official is not None or how.teams is not None:
            work.require(Action.MANAGE_TRACK)
        earlier = list(work.session.scalars(select(Run).where(Run.track_id == work.track.id).order_by(Run.id)))
        if problems := [*_admission(work, entries, earlier, how), *problems]:
            raise InputError.of(problems)
        if Rules.of(work.session, work.track) != rules:
            raise StateError("The track's topics or limits changed during the check", "Submit again")
        progress("Storing runs", 0, None)
        return _store(work, entries, earlier, how)


def _checked(
    ctx: Context, track: str, action: Action, submissions: Sequence[Submission], progress: Progress
) -> tuple[Rules, list[_Entry]]:
    if not submissions:
        raise InputError("No run file was given", "Choose a file")
    with ctx.read(track, action) as work:
        terms.require_accepted(work)
        rules = Rules.of(work.session, work.track)
    checked = run_checks.check_files([(each.source, each.encoding) for each in submissions], rules, progress)
    with ctx.read(track, action) as work:
        progress("Checking document ids", 0, None)
        run_checks.check_documents(work.session, work.track, checked)
    for each in checked:
        each.problems.sort(key=lambda problem: problem.line or 0)
    return rules, [_Entry(given, each, _tag(given, each)) for given, each in zip(submissions, checked, strict=True)]


def _tag(submission: Submission, checked: Checked) -> str:
    given = submission.tag or checked.ranking.tag
    try:
        if not given:
            raise InputError("The file gives the run no tag", "Name one with --tag, or in the form's tag field")
        if len(given.split()) > 1:
            raise InputError(f"The tag {given[:100]!r} holds a space", "Use dashes or underscores")
        return checked_name(given, "run's tag")
    except InputError as error:
        if len(checked.lines):
            checked.problems.append(Problem("bad-tag", error.cause, error.remedy, checked.name))
        return ""


def _admission(work: TrackWork, entries: list[_Entry], earlier: list[Run], how: Terms) -> Iterator[Problem]:
    """Settle each entry's team, and find what the track's state has against it."""
    current = {run.tag: run for run in earlier if run.status is RunStatus.CURRENT}
    held = Counter(run.team.key for run in current.values())
    given: dict[str, str] = {}
    for entry in entries:
        name, tag = entry.checked.name, entry.tag
        try:
            team = _settle_team(work, entry, how)
        except InputError as error:
            if tag:
                yield Problem("no-team", error.cause, error.remedy, name)
            continue
        if not how.late and (reason := runs.why_closed(work, team)):
            remedy = "Add it as a late run (--late)" if work.may(Action.MANAGE_TRACK) else "Ask for an extension"
            yield Problem("deadline", reason, remedy, name)
        yield from (problem._replace(file=name) for problem in answers.problems(work.track, entry.submission.answers))
        own = tag in current and team is not None and current[tag].team_id == team.id
        if tag in given:
            yield Problem("tag-taken", f"{given[tag]} has the tag {tag} too", "Give each run its own tag", name)
        elif tag in current and not (own and how.replace):
            remedy = "Choose another tag" + (", or replace that run (--replace)" if own else "")
            yield Problem("tag-taken", f"The tag {tag} is already taken", remedy, name)
        elif tag and not own:
            held[name_key(entry.team)] += 1
            if (most := work.track.max_runs) and held[name_key(entry.team)] > most:
                cause = f"{entry.team} would have more than the limit of {counted(most, 'run')}"
                yield Problem("too-many-runs", cause, "Replace or withdraw one", name)
        if tag:
            given[tag] = name


def _settle_team(work: TrackWork, entry: _Entry, how: Terms) -> Team | None:
    """The entry's team, or None if an organiser names one that is still to be made."""
    name = entry.submission.team
    if how.teams is not None:
        file = entry.checked.file_name
        keys = (entry.tag, file, file.removesuffix(".gz"), file.rpartition(".")[0])
        name = next((how.teams[key] for key in keys if key in how.teams), None)
        if name is None:
            raise InputError(f"The list of teams has no line for the run {entry.tag}", "Add its tag and its team")
    if name and work.may(Action.MANAGE_TRACK) and not members.find_team(work, name):
        entry.team = checked_name(name, "team's name")
        return None
    team = members.get_team(work, name)
    entry.team = team.name
    return team


def _store(work: TrackWork, entries: list[_Entry], earlier: list[Run], how: Terms) -> Submitted:
    session, track = work.session, work.track
    latest = {(run.team_id, run.tag): run for run in earlier}
    last_priority = max((run.priority for run in earlier), default=0)
    stored, new_teams = list[Run](), list[str]()
    for entry in entries:
        if not members.find_team(work, entry.team):
            new_teams.append(entry.team)
        team, checked = members.ensure_team(work, entry.team), entry.checked
        before = latest.get((team.id, entry.tag))
        replaced = before if before and before.status is RunStatus.CURRENT else None
        if replaced:
            replaced.status = RunStatus.REPLACED
            session.flush()  # frees the tag
        usually_official = (before is None or before.official) and track.phase not in SINCE_RELEASED
        run = Run(
            track_id=track.id,
            team=team,
            tag=entry.tag,
            version=before.version + 1 if before else 1,
            status=RunStatus.CURRENT,
            priority=replaced.priority if replaced else last_priority + len(stored) + 1,
            official=usually_official if how.official is None else how.official,
            late=track.phase is not Phase.OPEN or bool(runs.why_closed(work, team)),
            may_be_public=track.public_runs,
            answers=answers.tidied(track, entry.submission.answers),
            warnings=[warning._replace(file=checked.file_name)._asdict() for warning in checked.warnings],
            file_name=checked.file_name.encode(errors="replace").decode().replace("\0", "")[:255],
            encoding=entry.submission.encoding,
            sha256=checked.sha256,
            size=checked.size,
            lines=len(checked.lines),
            topics=len(checked.ranking.topics),
            submitted_at=work.now,
            submitted_by=work.actor,
        )
        session.add(run)
        session.flush()
        session.add(RunFile(run_id=run.id, content=checked.compressed))
        verb = "replace" if replaced else "submit"
        summary = f"{'Replaced' if replaced else 'Submitted'} {run.tag} for {team.name}" + ", late" * run.late
        work.record(f"run.{verb}", summary, run_id=run.id, sha256=run.sha256, late=run.late, official=run.official)
        stored.append(run)
    rankings.store(session, track.id, stored, [entry.checked.ranking for entry in entries], track.trec_eval)
    return Submitted([runs.view(run, pooled=False) for run in stored], new_teams)
