"""`campaign publish`: release a track's results."""

from pathlib import Path

import click

from campaign.cli.common import example, operator, progress_bar, say
from campaign.cli.results import FOLDER, seed_option


@click.command(
    epilog=example(
        "publish dl19", "publish dl19 --to public --site site", 'publish dl19 --note "Topic 19335 was judged again"'
    )
)
@click.argument("track")
@click.option(
    "--to",
    type=click.Choice(["teams", "public"], case_sensitive=False),
    help="Who may see it.  [default: teams, for a correction too]",
)
@click.option("--site", type=FOLDER, metavar="DIR", help="Also write a static site into this folder.")
@click.option("--allow-incomplete", is_flag=True, help="Take pairs that have no official grade as unjudged.")
@click.option("--as-released", is_flag=True, help="Use the latest release, whatever has changed since.")
@click.option("--note", default="", help="What readers should know, such as the reason for a correction.")
@seed_option
def command(
    track: str,
    to: str | None,
    site: Path | None,
    allow_incomplete: bool,
    as_released: bool,
    note: str,
    seed: int | None,
) -> None:
    """Freeze the qrels, runs, settings and scores as a release, and open it to the teams or to everyone.

    If nothing has changed since the latest release, that one serves. Otherwise the new one is a correction, and
    `campaign release diff` shows what it moved.
    """
    from campaign.reports.results.publishing import publish
    from campaign.services.results import changes, readiness
    from campaign.services.results.releases import Request

    ctx = operator()
    request = Request(to, allow_incomplete, note, seed, as_released)
    with progress_bar() as progress:
        done = publish(ctx, track, request, site, progress)
    say(str(done))
    if done.content:
        if done.release.number > 1:
            say(str(changes.changes(done.results)))
        if found := [check.summary for check in readiness.check(ctx, track).checks if check.findings]:
            say(f"To note: {'; '.join(found)}. `campaign readiness {track}` lists them.")
        if sources := done.results.facts.model_sources:
            say(f"It declares model-labelled grades from {', '.join(sources)}.")
    elif note:
        say("The note was not stored, since a release never changes.")
    if site:
        limits = "" if done.results.is_public else " It holds no run's scores, since the release is not public."
        say(f"The site is at {site / 'index.html'}.{limits}")
