"""`campaign run`: check, submit and manage runs."""

from pathlib import Path

import click

from campaign.cli.common import FILE, encoding_option, example, format_option, operator, progress_bar, say, show
from campaign.errors import InputError, counted, describe

_files = click.argument("files", type=FILE, nargs=-1, required=True)
_tag = click.option("--tag", help="Use this tag instead of the file's; MS MARCO's three columns have none.")
_server = click.option("--server", metavar="URL", help="Send to this Campaign server instead of the local database.")
_token = click.option("--token", help="Your API token for --server.  [default: the variable CAMPAIGN_TOKEN]")


@click.group(epilog=example("run check dl19 bm25.run", "run submit dl19 bm25.run --team team-a"))
def command() -> None:
    """Check, submit and manage runs."""


@command.command(epilog=example("run check dl19 runs/*.gz"))
@click.argument("track")
@_files
@_tag
@_server
@_token
@encoding_option
@format_option
def check(
    track: str,
    files: tuple[Path, ...],
    tag: str | None,
    server: str | None,
    token: str | None,
    encoding: str | None,
    style: str,
) -> None:
    """List every problem of each file, and store nothing."""
    from campaign.reports.tables import columns_of
    from campaign.services import submissions

    given = [submissions.Submission(file, tag=tag, encoding=encoding) for file in files]
    if server:
        from campaign.cli.remote import Server

        reports = Server(server, token).check(track, given)
    else:
        with progress_bar() as progress:
            reports = submissions.check(operator(), track, given, progress)
    listed = (lambda found: [each._asdict() for each in found]) if style == "json" else len
    findings = {name: [listed(getattr(report, name)) for report in reports] for name in ("problems", "warnings")}
    show(columns_of(reports, "file", "tag", "topics", "lines") | findings, style)
    for warning in (warning for report in reports for warning in report.warnings):
        say(f"Warning: {warning}")
    if problems := [describe(report.problems) for report in reports if report.problems]:
        raise InputError("\n".join(problems))


@command.command(
    epilog=example(
        "run submit dl19 bm25.run --team team-a --answer kind=automatic",
        "run submit dl19 runs/* --teams teams.tsv",
        "run submit dl19 bm25.run --server https://campaign.example.org",
    )
)
@click.argument("track")
@_files
@click.option("--team", help="The team; it is created if it is new.")
@click.option("--teams", "teams_file", type=FILE, help="A table of each run's tag and its team.")
@_tag
@click.option(
    "--answer", "answers", multiple=True, metavar="KEY=TEXT", help="An answer to one of the track's questions."
)
@click.option("--replace", is_flag=True, help="Make a new version of the team's run with the same tag.")
@click.option("--late", is_flag=True, help="Take it after the deadline or the close, on the record.")
@click.option("--official/--unofficial", default=None, help="Unofficial runs stay out of ranks and medians.")
@_server
@_token
@encoding_option
@format_option
def submit(
    track: str,
    files: tuple[Path, ...],
    team: str | None,
    teams_file: Path | None,
    tag: str | None,
    answers: tuple[str, ...],
    replace: bool,
    late: bool,
    official: bool | None,
    server: str | None,
    token: str | None,
    encoding: str | None,
    style: str,
) -> None:
    """Check runs and store them: all of them, or none if any has a problem."""
    if not all("=" in answer for answer in answers):
        raise click.UsageError("Write each --answer as KEY=TEXT, such as kind=automatic.")
    texts: dict[str, list[str]] = {}
    for key, _, text in (answer.partition("=") for answer in answers):
        texts.setdefault(key.strip(), []).append(text)
    answered = {key: each[0] if len(each) == 1 else each for key, each in texts.items()}
    if (team and teams_file) or not (team or teams_file or server):
        raise click.UsageError("Give either --team or --teams.")

    from campaign.formats.teams import read_teams
    from campaign.reports.tables import columns_of
    from campaign.services import submissions

    how = submissions.Terms(replace, late, official, read_teams(teams_file, encoding) if teams_file else None)
    given = [submissions.Submission(file, team, tag, answered, encoding) for file in files]
    if server:
        from campaign.cli.remote import Server

        done = Server(server, token).submit(track, given, how)
    else:
        with progress_bar() as progress:
            done = submissions.submit(operator(), track, given, how, progress)
    show(columns_of(done.receipts, "tag", "team", "version", "topics", "lines", "submitted_at", "sha256"), style)
    for warning in (warning for receipt in done.receipts for warning in receipt.warnings):
        say(f"Warning: {warning}")
    if done.new_teams:
        say(f"Created {counted(len(done.new_teams), 'new team')}: {', '.join(done.new_teams)}.")
    say(f"Accepted {counted(len(done.receipts), 'run')}.")


@command.command("list", epilog=example("run list dl19 --history"))
@click.argument("track")
@click.option("--history", is_flag=True, help="Include replaced and withdrawn versions.")
@format_option
def list_runs(track: str, history: bool, style: str) -> None:
    """List the runs, in each team's order for pooling."""
    from campaign.reports.tables import columns_of
    from campaign.services import runs

    names = ["tag", "team", "version", "status", "official", "pooled", "late", "topics", "lines", "submitted_at"]
    names += ["sha256", "answers"] if style == "json" else []
    show(columns_of(runs.list_runs(operator(), track, history=history), *names), style)


@command.command(epilog=example("run export dl19 bm25 > bm25.run"))
@click.argument("track")
@click.argument("tag")
@click.option("--version", type=click.IntRange(1), help="An earlier version.")
def export(track: str, tag: str, version: int | None) -> None:
    """Print a run's file exactly as it was submitted."""
    from campaign.services import runs

    click.echo(runs.file_of(operator(), track, tag, version).content, nl=False)


@command.command(epilog=example("run withdraw dl19 bm25"))
@click.argument("track")
@click.argument("tag")
def withdraw(track: str, tag: str) -> None:
    """Take a run out of the track. Its file is kept."""
    from campaign.services import runs

    runs.withdraw(operator(), track, tag)
    say(f"Withdrew {tag}.")


@command.command(epilog=example("run order dl19 rerank bm25"))
@click.argument("track")
@click.argument("tags", nargs=-1, required=True)
def order(track: str, tags: tuple[str, ...]) -> None:
    """Put these runs first in their team's order for pooling."""
    from campaign.services import runs

    say(f"The order is now {', '.join(runs.reorder(operator(), track, tags))}.")


@command.command(epilog=example("run mark dl19 baseline unofficial"))
@click.argument("track")
@click.argument("tag")
@click.argument("standing", type=click.Choice(["official", "unofficial"]))
def mark(track: str, tag: str, standing: str) -> None:
    """Make a run official or not. An unofficial run is scored, but stays out of ranks and medians."""
    from campaign.services import runs

    runs.set_official(operator(), track, tag, standing == "official")
    say(f"{tag} is {standing}.")
