"""`campaign verify`: check checksums and invariants."""

from pathlib import Path

import click

from campaign.cli.common import FILE, example, format_option, operator, progress_bar, say, show
from campaign.errors import Problem, StorageError, counted, describe


@click.command(epilog=example("verify", "verify dl19", "verify --backup campaign.backup"))
@click.argument("track", required=False)
@click.option("--backup", type=FILE, help="Check this backup instead, by restoring it into a temporary database.")
@format_option
def command(track: str | None, backup: Path | None, style: str) -> None:
    """Check the database, or one TRACK of it, and exit with 1 if anything is wrong.

    Runs and documents are held against their checksums. Rankings, official grades and every release's scores are
    worked out again. Nothing is changed, and people can go on working.
    """
    from campaign.reports.tables import columns_of
    from campaign.services import verification

    with progress_bar() as progress:
        if backup:
            findings = verification.verify_backup(operator(), backup, track, progress)
        else:
            findings = verification.verify(operator(), track, progress)
    faults = [each.faults if style == "json" else len(each.faults) for each in findings]
    show({**columns_of(findings, "subject", "check"), "faults": faults}, style)
    problems = [
        Problem(f"{each.subject} {each.check}", fault, file=each.subject) for each in findings for fault in each.faults
    ]
    if problems:
        say(describe(problems))
        raise StorageError(
            f"Found {counted(len(problems), 'fault')}", "Keep this database, and check your latest backup"
        )
    say(f"All {len(findings)} checks passed.")
