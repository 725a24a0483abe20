"""Create and upgrade the schema with Alembic, which is imported only when there is work for it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from campaign.errors import StorageError

_HERE = Path(__file__).parent
# The wheel carries the revisions inside the package; a checkout has them at its top.
FOLDER = _HERE / "migrations" if (_HERE / "migrations").is_dir() else _HERE.parent.parent / "migrations"

_ADVISORY_LOCK = 0x43414D50


def revisions() -> list[str]:
    """The revisions that this program knows, oldest first. Each file's name starts with its id."""
    return sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def stored_revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def bring_up_to_date(engine: sa.Engine, path: Path | None, target: str = "head") -> None:
    """Upgrade in one transaction, after copying an SQLite file. A newer or foreign database is refused."""
    with engine.execution_options(writing=False).connect() as connection:
        if _checked_revision(connection) == revisions()[-1]:
            return
    with engine.connect() as connection:
        connection.detach()  # the pool must not hand out a connection whose foreign keys are off
        if path:
            # SQLite alters a table by rebuilding it, which the keys that point at it would stop.
            connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
        with connection.begin():
            if not path:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            revision = _checked_revision(connection)  # another process may have come first
            if path and revision not in (None, revisions()[-1]):
                _copy(path, path.with_name(f"{path.name}.before-upgrade-from-{revision}"))
            upgrade(connection, target)


def upgrade(connection: sa.Connection, target: str = "head") -> None:
    """Run the revisions up to `target` inside the connection's transaction."""
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(settings, target)


def _checked_revision(connection: sa.Connection) -> str | None:
    revision = stored_revision(connection)
    if revision is None and sa.inspect(connection).get_table_names():
        raise StorageError("This database holds another program's tables", "Give Campaign a database of its own")
    if revision is not None and revision not in revisions():
        raise StorageError(
            f"This database is newer than this program: it is at revision {revision}, and we know {revisions()[-1]}",
            "Upgrade Campaign",
        )
    return revision


def _copy(source: Path, target: Path) -> None:
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
