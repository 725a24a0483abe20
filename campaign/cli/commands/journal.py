"""`campaign journal`: who changed what."""

import click

from campaign.cli.common import example, format_option, operator, show


@click.command(epilog=example("journal dl19 --action run --limit 20"))
@click.argument("track", required=False)
@click.option("--action", default="", help="Only actions that start so, such as `run` or `topic.reword`.")
@click.option("--limit", type=click.IntRange(1), help="Only so many of the newest.")
@format_option
def command(track: str | None, action: str, limit: int | None, style: str) -> None:
    """Show who changed what in a track, newest first; without a track, the changes that belong to none."""
    from campaign.reports.tables import columns_of
    from campaign.services import journal

    entries, _ = journal.entries(operator(), track, action=action, limit=limit)
    show(columns_of(entries, "at", "actor", "action", "summary", *(["details"] if style == "json" else [])), style)
