"""Create and upgrade the schema with Alembic, which is imported only when there is work for it."""

import filecmp
import sqlite3
import threading
from contextlib import closing
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from campaign.db.files import new_file
from campaign.errors import StorageError

_HERE = Path(__file__).parent
# The wheel carries the revisions inside the package; a checkout has them at its top.
FOLDER = _HERE / "migrations" if (_HERE / "migrations").is_dir() else _HERE.parent.parent / "migrations"
VERSION_TABLE = "alembic_version"

# Alembic keeps the running migration in module globals.
_ALEMBIC = threading.Lock()


def revisions() -> list[str]:
    """The revisions that this program knows, oldest first. Each file's name starts with its id."""
    return sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def checked_revision(connection: sa.Connection) -> str | None:
    """The database's revision, or None if it is blank. A newer or foreign database is refused."""
    tables = sa.inspect(connection).get_table_names()
    if not tables:
        return None
    revision = _revision(connection) if VERSION_TABLE in tables else None
    if revision is None or not (revision.isdigit() and len(revision) == len(revisions()[0])):
        raise StorageError("This database holds another program's tables", "Give Campaign a database of its own")
    require_known(revision, "database")
    return revision


def require_unchanged(connection: sa.Connection, revision: str) -> None:
    """Refuse to write once another process has upgraded. On PostgreSQL this also holds an upgrade off till the end."""
    if _revision(connection) != revision:
        raise StorageError("The database was upgraded while this program ran", "Start it again, with the new release")


def require_known(revision: str, holder: str) -> None:
    if revision not in revisions():
        raise StorageError(
            f"This {holder} is newer than this program: it is at revision {revision}, and we know {revisions()[-1]}",
            "Upgrade Campaign",
        )


def bring_up_to_date(connection: sa.Connection, path: Path | None) -> None:
    """Upgrade within a `Database.schema_change`, after copying an SQLite file."""
    revision = checked_revision(connection)
    if revision == revisions()[-1]:
        return  # another process came first
    if path and revision:
        _copy(path, revision)
    elif revision:
        connection.exec_driver_sql(f"LOCK TABLE {VERSION_TABLE}")  # every writer and backup reads it first
    upgrade(connection)


def upgrade(connection: sa.Connection, target: str = "head") -> None:
    """Run the revisions up to `target` inside the connection's transaction."""
    from alembic import command, config

    if connection.dialect.name == "postgresql":
        _require_unicode(connection)
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(settings, target)


def _revision(connection: sa.Connection) -> str | None:
    return connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def _require_unicode(connection: sa.Connection) -> None:
    # SQL_ASCII stores our UTF-8 as it comes.
    if (encoding := connection.scalar(sa.text("SHOW server_encoding"))) not in ("UTF8", "SQL_ASCII"):
        raise StorageError(
            f"This database has the encoding {encoding}, which cannot hold all text",
            "Create one with `createdb --encoding UTF8 --template template0`",
        )


def _copy(source: Path, revision: str) -> None:
    first = f"{source}.before-upgrade-from-{revision}"
    earlier, target = None, Path(first)
    for number in count(2):
        if not target.exists():
            break
        earlier, target = target, Path(f"{first}.{number}")
    with (
        new_file(target) as partial,
        closing(sqlite3.connect(source)) as original,
        closing(sqlite3.connect(partial)) as copy,
    ):
        copy.execute("PRAGMA journal_mode = OFF")  # a copy that fails is thrown away
        original.backup(copy)
    if earlier and filecmp.cmp(earlier, target, shallow=False):
        target.unlink()  # an upgrade that keeps failing must not fill the disk
