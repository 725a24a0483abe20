"""`campaign backup`: copy everything to one file."""

from pathlib import Path

import click

from campaign.cli.common import example, operator, progress_bar, say


@click.command(epilog=example("backup campaign-$(date +%F).backup"))
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write a consistent copy of the whole database to a new FILE, while people go on working.

    The file loads into SQLite or PostgreSQL with `campaign restore`. It holds password hashes, unreleased results
    and the documents' text, so only its owner can read it.
    """
    from campaign.services import backups

    with progress_bar() as progress:
        contents = backups.backup(operator(), file, progress)
    say(f"Saved {contents} to {file} ({file.stat().st_size / 1e6:,.1f} MB).")
