import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from campaign.db import migrate
from campaign.db.engine import Database
from campaign.db.models import metadata
from campaign.errors import InputError, NotFoundError, StorageError
from campaign.services import members
from campaign.services.context import Context


def test_models_and_migrations_do_not_drift(ctx):
    with ctx.database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), metadata()) == []


def test_a_newer_database_is_refused_even_by_a_program_that_was_running(ctx, database_url):
    with ctx.database.write() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with closing(Database(database_url)) as database, pytest.raises(StorageError, match="newer"), database.read():
        pass
    with pytest.raises(StorageError, match="upgraded while this program ran"):
        members.add_user(ctx, "assessor-1")


def test_an_sqlite_that_takes_too_few_parameters_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StorageError, match=r"SQLite 3\.32 or later"):
        Database(f"sqlite:///{tmp_path}/campaign.db")


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    with pytest.raises(StorageError, match="another program"), Database(f"sqlite:///{tmp_path}/other.db").write():
        pass


def test_a_file_that_is_no_database_gets_a_message(tmp_path):
    (tmp_path / "notes.db").write_text("These are notes. " * 100)
    with pytest.raises(StorageError, match="not a database"), Database(f"sqlite:///{tmp_path}/notes.db").read():
        pass


def test_reading_creates_no_file(tmp_path):
    with pytest.raises(NotFoundError), Database(f"sqlite:///{tmp_path}/campaign.db").read():
        pass
    assert list(tmp_path.iterdir()) == []


def test_an_upgrade_keeps_the_data_and_a_copy_of_the_file(tmp_path):
    path = tmp_path / "old.db"
    ctx = Context.operator(f"sqlite:///{path}")
    with ctx.database.engine.begin() as connection:
        migrate.upgrade(connection, "0001")
        connection.exec_driver_sql(
            "INSERT INTO users (name, key, is_admin, created_at) VALUES ('a', 'a', 0, '2027-01-01 00:00:00')"
        )
    assert not members.add_user(ctx, "A").new_user
    with closing(sqlite3.connect(tmp_path / "old.db.before-upgrade-from-0001")) as copy:
        assert copy.execute("SELECT version_num, name FROM alembic_version, users").fetchall() == [("0001", "a")]


def test_foreign_keys_hold_after_the_database_is_created(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/new.db")
    with pytest.raises(sa.exc.IntegrityError), database.write() as session:
        session.execute(sa.text("INSERT INTO run_files VALUES (1, x'00')"))


def test_writers_take_turns(ctx):
    with ThreadPoolExecutor(8) as threads:
        added = list(threads.map(lambda _: members.add_user(ctx, "same"), range(16)))
    assert sum(each.new_user for each in added) == 1


@pytest.mark.parametrize("name", ["a\0b", "a\udcffb"])
def test_text_that_one_database_cannot_hold_is_refused_by_both(ctx, name):
    with pytest.raises(InputError):
        members.add_user(ctx, name)


@pytest.mark.parametrize("url", ["campaign.db", "mysql://localhost/campaign", "sqlite://"])
def test_an_unusable_url_names_the_variable(url):
    with pytest.raises(InputError, match="CAMPAIGN_DATABASE_URL"):
        Database(url)
