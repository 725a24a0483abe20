"""`campaign track`: create, edit, open and close tracks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from campaign.cli.common import FILE, example, format_option, operator, say, show, show_json
from campaign.errors import InputError, sample

_SETTINGS = [
    click.option("--from", "file", type=FILE, help="Settings in TOML, as `track export` prints; options override it."),
    click.option("--title", help="The track's full name."),
    click.option("--collection", metavar="NAME", help="The collection that document ids must be in, or `none`."),
    click.option("--grades", metavar="LIST", help="Such as 0,1,2 or '0=Off topic,1=Useful'.  [default: 0,1]"),
    click.option("--relevant-from", type=int, metavar="GRADE", help="The lowest relevant grade.  [default: 1]"),
    click.option("--grade-rule", type=click.Choice(["primary", "majority"]), help="Whose grade is official."),
    click.option("--trec-eval", type=click.Choice(["9", "10"]), help="Whose numbers to report.  [default: 10]"),
    click.option("-m", "--measure", "measures", multiple=True, help="An official measure; the first ranks the runs."),
    click.option("--topic-fields", metavar="LIST", help="The fields that participants see before a release."),
    click.option("--max-depth", type=int, help="The most documents a topic in a run.  [default: 1000]"),
    click.option("--max-runs", metavar="N", help="The most runs a team, or `none`.  [default: none]"),
    click.option("--pool-depth", type=int, help="The planned depth; ties across it are warned of.  [default: 100]"),
    click.option("--deadline", metavar="WHEN", help="2027-08-01 (the end of that day), '2027-08-01 17:00' or `none`."),
    click.option("--timezone", metavar="ZONE", help="Such as AoE or Europe/Paris.  [default: UTC]"),
    click.option("--open-registration/--no-open-registration", default=None, help="Let anyone ask to take part."),
    click.option("--public-runs/--no-public-runs", default=None, help="Publish the files of runs sent from now on."),
]


def _setting_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SETTINGS):
        function = option(function)
    return function


@contextmanager
def _given(file: Path | None, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The settings of a file and of the options. A refusal of one of the file's settings names the file."""
    from campaign.services.track_settings import from_toml

    written = from_toml(file) if file else {}
    typed = {name: value for name, value in options.items() if value not in (None, ())}
    try:
        yield written | typed
    except InputError as error:
        in_file = written.keys() - typed.keys()
        located = (each._replace(file=str(file)) if each.kind in in_file else each for each in error.problems)
        raise InputError.of(located) from error


def _warn_of_blank_topics(track: str) -> None:
    from campaign.services import topics

    if blank := topics.blank_for_participants(operator(), track):
        say(f"Warning: participants see no text for topic {sample(blank)}; `track edit --topic-fields` chooses.")


@click.group(epilog=example("track create dl19 --grades 0,1,2,3 --relevant-from 2", "track status dl19"))
def command() -> None:
    """Create, edit, open and close tracks."""


@command.command(epilog=example("track create dl19 --grades 0,1,2,3 --relevant-from 2 --deadline 2027-08-01"))
@click.argument("track")
@_setting_options
def create(track: str, file: Path | None, **options: Any) -> None:
    """Create a draft track."""
    from campaign.services import deadlines, tracks

    with _given(file, options) as given:
        settings = tracks.create(operator(), track, **given)
    grades = ", ".join(f"{grade.value} ({grade.label})" for grade in settings.grades)
    say(f"Created {track} with the grades {grades}; relevant from {settings.relevant_from}.")
    if settings.grades[0].value < 0:
        say("Negative grades count as unjudged, as in trec_eval.")
    if settings.deadline:
        say(f"Runs are due by {deadlines.shown(settings.deadline, settings.timezone)}.")
    say(f"Next: campaign topics load {track} FILE")


@command.command(epilog=example("track edit dl19 --deadline '2027-08-08 17:00' --timezone AoE --max-runs 5"))
@click.argument("track")
@_setting_options
def edit(track: str, file: Path | None, **options: Any) -> None:
    """Change a track's settings. Guidelines, the data agreement and questions are set through --from."""
    from campaign.services import tracks

    with _given(file, options) as given:
        changed = tracks.edit(operator(), track, **given)
    say(f"Changed {', '.join(changed)}." if changed else "Nothing changed.")
    if "topic_fields" in changed:
        _warn_of_blank_topics(track)


@command.command(epilog=example("track export dl19 > dl19.toml"))
@click.argument("track")
def export(track: str) -> None:
    """Print a track's settings as TOML."""
    from campaign.services import track_settings, tracks

    click.echo(track_settings.to_toml(tracks.settings(operator(), track)), nl=False)


@command.command(epilog=example("track clone dl19 dl20"))
@click.argument("track")
@click.argument("new")
@click.option("--topics", is_flag=True, help="Copy the topics too.")
def clone(track: str, new: str, topics: bool) -> None:
    """Start a new draft from a track's settings, without its deadline."""
    from campaign.services import tracks

    tracks.clone(operator(), track, new, topics=topics)
    say(f"Created {new} from {track}.")


@command.command("open", epilog=example("track open dl19"))
@click.argument("track")
def open_track(track: str) -> None:
    """Show the topics to participants and take runs."""
    from campaign.services import tracks

    tracks.open_track(operator(), track)
    say(f"{track} is open for runs.")
    _warn_of_blank_topics(track)


@command.command(epilog=example("track close dl19"))
@click.argument("track")
def close(track: str) -> None:
    """Take no more runs, so that pooling and judging can start."""
    from campaign.services import tracks

    tracks.close_track(operator(), track)
    say(f"{track} is closed for runs.")


@command.command("list", epilog=example("track list --format json"))
@format_option
def list_tracks(style: str) -> None:
    """List the tracks."""
    from campaign.reports.tables import columns_of
    from campaign.services import deadlines, tracks

    listed = tracks.list_tracks(operator())
    due = [track.deadline and deadlines.shown(track.deadline, track.timezone) for track in listed]
    show(columns_of(listed, "name", "phase", "title") | {"deadline": due}, style)


@command.command(epilog=example("track status dl19"))
@click.argument("track")
@format_option
def status(track: str, style: str) -> None:
    """Show where a track stands, and the next step."""
    from campaign.services.status import status

    found = status(operator(), track)
    facts = found.facts()
    if style == "json":
        show_json(facts | {"next_step": found.next_step})
    else:
        show({"item": [name.replace("_", " ") for name in facts], "value": list(facts.values())}, style)
        say(f"Next: {found.next_step.advice}\n  {found.next_step.command}")
