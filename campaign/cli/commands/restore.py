"""`campaign restore`: load a backup."""

from pathlib import Path

import click

from campaign.cli.common import FILE, example, operator, progress_bar, say


@click.command(epilog=example("restore campaign.backup"))
@click.argument("file", type=FILE)
def command(file: Path) -> None:
    """Load a backup into a new or empty database, SQLite or PostgreSQL.

    It goes where CAMPAIGN_DATABASE_URL says, which is also how a campaign moves from one kind to the other. Existing
    data is never overwritten, and a damaged backup restores nothing.
    """
    from campaign.services import backups

    ctx = operator()
    with progress_bar() as progress:
        contents = backups.restore(ctx, file, progress)
    say(f"Restored {contents} into {ctx.database}, as of {contents.created_at:%Y-%m-%d %H:%M:%S %Z}.")
    if contents.left_out:
        say(f"Left in the backup, as no part of Campaign's own tables: {', '.join(contents.left_out)}.")
