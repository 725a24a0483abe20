"""Backing up and restoring the whole installation. A backup holds every secret, so both are for the operator alone."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from campaign.db.backups import archive, restoring, saving
from campaign.errors import ForbiddenError, counted
from campaign.progress import Progress, silent
from campaign.services.context import Context

_COUNTED = {"tracks": "track", "runs": "run", "judgments": "judgment", "documents": "document"}


@dataclass(frozen=True)
class Contents:
    """When a backup was taken, and how many rows it has of each table.

    `left_out` names the tables and columns that a restore skipped, since they are not Campaign's.
    """

    created_at: datetime
    rows: dict[str, int]
    left_out: list[str]

    def __str__(self) -> str:
        return ", ".join(counted(self.rows.get(table, 0), noun) for table, noun in _COUNTED.items())


def backup(ctx: Context, file: Path, progress: Progress = silent) -> Contents:
    """Write a consistent copy to a new file. Nobody has to stop working meanwhile."""
    _require_operator(ctx)
    return _contents(saving.save(ctx.database, file, ctx.clock(), progress), [])


def restore(ctx: Context, file: Path, progress: Progress = silent) -> Contents:
    """Load a backup into a database that holds nothing: all of it, or nothing."""
    _require_operator(ctx)
    return _contents(*restoring.restore(ctx.database, file, progress))


def _require_operator(ctx: Context) -> None:
    if not ctx.is_operator:
        raise ForbiddenError("Only the operator can back up or restore", "Use the command line on the server")


def _contents(manifest: archive.Manifest, left_out: list[str]) -> Contents:
    return Contents(manifest.created_at, {name: table.rows for name, table in manifest.tables.items()}, left_out)
