"""Loading a backup: into the schema that it was taken from, which is then upgraded, all in one transaction."""

from pathlib import Path

import sqlalchemy as sa

from campaign.db import failures, migrate
from campaign.db.backups import archive, tables
from campaign.db.engine import Database
from campaign.errors import InputError, StateError
from campaign.progress import Progress


def restore(database: Database, source: Path, progress: Progress) -> tuple[archive.Manifest, list[str]]:
    """Returns the manifest, and the tables and columns that were left out because someone else had added them."""
    progress("Checking the backup", 0, None)
    with archive.opened(source) as backup:
        migrate.require_known(backup.manifest.revision, "backup")
        with database.schema_change() as connection:
            _drop_empty_tables(connection, database)
            migrate.upgrade(connection, backup.manifest.revision)
            left_out = _load(connection, backup, progress)
            migrate.upgrade(connection)
            if not database.path:
                # Until it has statistics, PostgreSQL plans as if the tables were small.
                connection.exec_driver_sql(f"ANALYZE {_names(connection, tables.reflected(connection))}")
        return backup.manifest, left_out


def _drop_empty_tables(connection: sa.Connection, database: Database) -> None:
    """Any command gives a blank PostgreSQL database its tables, which must not stand in the way of a restore."""
    if migrate.checked_revision(connection) is None:
        return
    found = tables.reflected(connection)
    _require_empty(connection, database, found)  # before any lock, which would hold up a live campaign
    if not database.path:
        connection.exec_driver_sql(f"LOCK TABLE {_names(connection, found)}")
        _require_empty(connection, database, found)
    found[0].metadata.drop_all(connection)


def _require_empty(connection: sa.Connection, database: Database, found: list[sa.Table]) -> None:
    if any(connection.scalar(sa.select(sa.exists().select_from(table))) for table in found):
        raise StateError(
            f"The database {database} is not empty, and a restore never overwrites data",
            "Name a new database in CAMPAIGN_DATABASE_URL",
        )


def _load(connection: sa.Connection, backup: archive.Backup, progress: Progress) -> list[str]:
    found, done = tables.reflected(connection), 0
    ours = {table.name for table in found}
    if missing := sorted(ours - backup.manifest.tables.keys()):
        raise backup.damaged(f"its tables are not those of its revision ({', '.join(missing)})")
    left_out = backup.manifest.tables.keys() - ours
    for table in found:
        schema = tables.schema_of(table)
        for batch in backup.batches(table.name):
            if not set(batch.schema) >= set(schema):
                raise backup.damaged(f"the columns of the table {table.name} are not those of its revision")
            left_out.update(f"{table.name}.{name}" for name in batch.schema.names if name not in schema.names)
            try:
                tables.write(connection, table, batch.select(schema.names))
            except sa.exc.DBAPIError as error:
                if not (isinstance(error, sa.exc.IntegrityError | sa.exc.DataError) or failures.is_past_a_limit(error)):
                    raise
                cause = f"The database refuses a row of {table.name}: {str(error.orig).splitlines()[0]}"
                remedy = "Nothing was restored. Run `campaign verify` on the database that this came from"
                raise InputError(cause, remedy, backup.file) from error
            done += batch.num_rows
            progress(f"Restoring {table.name}", done, backup.manifest.rows)
    for _, sequence, highest in tables.sequences(connection, found):
        connection.execute(sa.select(sa.func.setval(sequence, highest)))
    return sorted(left_out)


def _names(connection: sa.Connection, found: list[sa.Table]) -> str:
    return ", ".join(map(connection.dialect.identifier_preparer.format_table, found))
