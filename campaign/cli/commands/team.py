"""`campaign team`: list teams and extend their deadlines."""

import click

from campaign.cli.common import example, format_option, operator, say, show


@click.group(epilog=example("team list dl19", "team extend dl19 team-a 2027-08-03"))
def command() -> None:
    """List a track's teams and extend their deadlines."""


@command.command("list", epilog=example("team list dl19"))
@click.argument("track")
@format_option
def list_teams(track: str, style: str) -> None:
    """List the teams with their members, runs and deadlines."""
    from campaign.reports.tables import columns_of
    from campaign.services import teams

    show(columns_of(teams.list_teams(operator(), track), "name", "runs", "deadline", "extended", "members"), style)


@command.command(epilog=example("team extend dl19 team-a 2027-08-03", "team extend dl19 team-a none"))
@click.argument("track")
@click.argument("team")
@click.argument("until")
def extend(track: str, team: str, until: str) -> None:
    """Give a team a later deadline, in the track's time zone; `none` takes it away."""
    from campaign.services import teams

    say(teams.extend(operator(), track, team, None if until.lower() == "none" else until) + ".")
