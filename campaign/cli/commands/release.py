"""`campaign release`: the releases that a track has made."""

import sys
from pathlib import Path

import click

from campaign.cli.common import example, format_option, operator, progress_bar, say, show
from campaign.cli.results import FOLDER, NEW_FILE, measure_option, opened, show_tables

number_option = click.option("--release", default="latest", show_default=True, metavar="N", help="Which release.")


@click.group(epilog=example("release list dl19", "release diff dl19", "release zip dl19 team-a team-a.zip"))
def command() -> None:
    """List, compare and export releases. `campaign publish` makes one."""


@command.command("list", epilog=example("release list dl19"))
@click.argument("track")
@format_option
def list_releases(track: str, style: str) -> None:
    """List a track's releases, oldest first."""
    from campaign.reports.results.downloads import RELEASE_FIELDS
    from campaign.reports.tables import columns_of
    from campaign.services.results import releases

    show(columns_of(releases.list_releases(operator(), track), *RELEASE_FIELDS), style)


@command.command(epilog=example("release diff dl19", "release diff dl19 1 3", "release diff dl19 2 current"))
@click.argument("track")
@click.argument("old", type=int, required=False)
@click.argument("new", default="latest", metavar="[NEW]")
@click.option(
    "--table",
    type=click.Choice(["judgments", "scores", "ranks", "runs", "settings"]),
    help="Print this table alone.  [default: all; scores as CSV]",
)
@format_option
def diff(track: str, old: int | None, new: str, table: str | None, style: str) -> None:
    """Show which judgments, scores and ranks moved; by default between the last two releases.

    With `current` as NEW, it shows what a correction would move.
    """
    from campaign.services.results.changes import changes

    found = changes(opened(track, new), old)
    if table or style == "csv":
        show(found.tables()[table or "scores"], style)
    else:
        show_tables(found.tables(), style)
    say(str(found))


@command.command(epilog=example("release export dl19 qrels.txt > qrels.txt", "release export dl19 leaderboard.tex"))
@click.argument("track")
@click.argument("name")
@click.option("--run", "runs", multiple=True, metavar="TAG", help="For run.txt, or a table about some runs.")
@click.option("--topic", help="For a table about one topic.")
@measure_option
@number_option
def export(track: str, name: str, runs: tuple[str, ...], topic: str | None, measure: str | None, release: str) -> None:
    """Print one of a release's files.

    NAME is qrels.txt, manifest.json or run.txt, or a table such as leaderboard, runs, scores or best-median-worst
    with the ending .csv, .tex, .md or .json.
    """
    from campaign.reports.results import downloads, exhibits

    chosen = exhibits.Selection(measure, runs, topic=topic)
    sys.stdout.buffer.write(downloads.file(opened(track, release), name, chosen))


@command.command("zip", epilog=example("release zip dl19 team-a team-a.zip"))
@click.argument("track")
@click.argument("team")
@click.argument("file", type=NEW_FILE)
@number_option
def team_zip(track: str, team: str, file: Path, release: str) -> None:
    """Write a team's zip: its runs and scores, the qrels, and the trec_eval commands that give those scores."""
    from campaign.reports.results import downloads

    file.write_bytes(downloads.team_zip(opened(track, release), team))
    say(f"Wrote {file}.")


@command.command(epilog=example("release site dl19 site --release 1"))
@click.argument("track")
@click.argument("folder", type=FOLDER)
@number_option
def site(track: str, folder: Path, release: str) -> None:
    """Write a release's static site. Unless the release is public, it holds no run's scores."""
    from campaign.reports.results.publishing import write_site

    results = opened(track, release)
    with progress_bar() as progress:
        write_site(results, folder, progress)
    say(f"The site is at {folder / 'index.html'}.")
