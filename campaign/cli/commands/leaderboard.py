"""`campaign leaderboard`: the runs in order."""

import click

from campaign.cli.common import example, format_option, say, show
from campaign.cli.results import measure_option, opened, release_option, where_option


@click.command(
    epilog=example(
        "leaderboard dl19", "leaderboard dl19 -m P_10 --where kind=automatic --release latest --format latex"
    )
)
@click.argument("track")
@measure_option
@where_option
@click.option("--details", is_flag=True, help="Add a column for each mark and for each of the submitters' answers.")
@release_option
@format_option
def command(track: str, measure: str | None, where: tuple[str, ...], details: bool, release: str, style: str) -> None:
    """Rank the runs, with confidence intervals and the groups that cannot be told apart.

    A filter hides rows, and leaves ranks and groups as they are. Unofficial runs come last, without a rank.
    """
    from campaign.services.results.leaderboard import leaderboard, parse_filters

    board = leaderboard(opened(track, release), measure, parse_filters(where))
    show(board.columns(details=details), style)
    say(
        f"low and high bound the 95% interval of {board.measure}. Runs that share a group cannot be told apart by "
        "randomised Tukey HSD at 0.05."
    )
