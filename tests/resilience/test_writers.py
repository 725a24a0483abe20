"""Writers beside each other, and beside readers."""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import groupby
from pathlib import Path

import pytest
import sqlalchemy as sa

from campaign.db import drivers, migrate
from campaign.db.engine import Database
from campaign.db.models.tracks import Role
from campaign.errors import StorageError
from campaign.services import members, tracks
from campaign.services.permissions import Action
from tests.factories import make_track


def note(session, text):
    session.execute(sa.text("INSERT INTO signing_keys (secret) VALUES (:text)"), {"text": text})


def notes(database):
    with database.read() as session:
        return session.scalars(sa.text("SELECT secret FROM signing_keys ORDER BY id")).all()


@pytest.mark.parametrize("one_process", [True, False])
def test_batch_after_batch_starves_nobody(connect, sqlite_url, one_process):
    """Two Database objects share nothing but the files, as two processes do."""
    loader = connect(sqlite_url).database
    assessor = loader if one_process else connect(sqlite_url).database
    loading, judged = threading.Event(), threading.Event()

    def load():
        for _ in range(200):
            if judged.is_set():
                return
            with loader.write() as session:
                note(session, "batch")
                loading.set()
                time.sleep(0.02)

    with ThreadPoolExecutor(1) as threads:
        loaded = threads.submit(load)
        try:
            loading.wait(30)
            for _ in range(15):
                with assessor.write() as session:
                    note(session, "judgment")
                time.sleep(0.005)
        finally:
            judged.set()
        loaded.result()
    in_a_row = sorted(len([*same]) for text, same in groupby(notes(loader)) if text == "batch")
    assert len(in_a_row) >= 5
    assert in_a_row[len(in_a_row) // 2] == 1


def test_a_writer_gives_up_with_a_message_and_readers_never_wait(ctx, database_url, connect):
    make_track(ctx)
    other = connect(database_url, wait_seconds=0.1)
    with ctx.write("t", Action.MANAGE_TRACK):
        assert [track.name for track in tracks.list_tracks(other)] == ["t"]
        with pytest.raises(StorageError, match="busy with other work, so nothing was changed"):
            tracks.close_track(other, "t")
    tracks.close_track(other, "t")


def test_more_waiting_writers_than_connections_leave_some_for_readers(ctx):
    make_track(ctx)
    crowd = drivers.POOL_SIZE + 5
    with ThreadPoolExecutor(crowd) as threads, ctx.write("t", Action.MANAGE_TRACK):
        waiting = [threads.submit(tracks.edit, ctx, "t", title=f"Title {number}") for number in range(crowd)]
        time.sleep(0.5)  # for them to line up
        assert [track.name for track in tracks.list_tracks(ctx)] == ["t"]
    assert [each.exception() for each in waiting] == [None] * crowd


def test_a_lock_that_another_program_holds_gets_the_same_message(connect, sqlite_url):
    ctx = connect(sqlite_url, wait_seconds=0.1)
    with closing(sqlite3.connect(ctx.database.path)) as shell:
        shell.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match="busy"):
            members.add_user(ctx, "assessor-1")


def test_the_log_stays_small_although_someone_is_always_reading(connect, sqlite_url, monkeypatch):
    monkeypatch.setattr(drivers, "LOG_BYTES", 1 << 20)
    database, written = connect(sqlite_url).database, threading.Event()

    def read(seconds):
        while not written.is_set():
            with database.read() as session:
                session.execute(sa.text("SELECT count(*) FROM users"))
                time.sleep(seconds)

    with ThreadPoolExecutor(3) as threads:
        readers, sizes = [threads.submit(read, seconds) for seconds in (0.011, 0.017, 0.023)], []
        try:
            for _ in range(120):
                with database.write() as session:
                    note(session, "x" * 100_000)
                sizes.append(Path(f"{database.path}-wal").stat().st_size)
        finally:
            written.set()
    assert [each.exception() for each in readers] == [None] * 3
    assert max(sizes) < 4 << 20  # 12 MB were written


def test_processes_that_start_together_create_the_database_once(database_url, request, connect, tmp_path):
    is_file = database_url.startswith("sqlite")
    url = f"sqlite:///{tmp_path}/new.db" if is_file else request.getfixturevalue("new_postgresql")()
    with ThreadPoolExecutor(6) as threads:
        added = list(threads.map(lambda _: members.add_user(connect(url), "same"), range(6)))
    assert sum(each.new_user for each in added) == 1


def test_two_tracks_can_add_the_same_new_person_at_once(connect, postgresql_url):
    ctx = connect(postgresql_url)
    make_track(ctx, "first")
    make_track(ctx, "second")
    with ThreadPoolExecutor(1) as threads:
        with ctx.write("first", Action.MANAGE_TRACK) as work:
            user = members.ensure_user(work, "assessor-1")
            other = threads.submit(members.add_user, ctx, "assessor-1", track="second", role=Role.ASSESSOR)
            blocked = sa.text("SELECT count(*) FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            while not work.session.scalar(blocked) and not other.done():
                time.sleep(0.01)
        assert other.result().user_id == user.id


def test_a_deadlock_costs_one_writer_a_message_and_stores_the_other(connect, postgresql_url):
    ctx, both = connect(postgresql_url), threading.Barrier(2)

    def add(names):
        with ctx.write(names[0], Action.MANAGE_TRACK) as work:
            members.ensure_user(work, names[0])
            both.wait(30)
            members.ensure_user(work, names[1])

    make_track(ctx, "a")
    make_track(ctx, "b")
    with ThreadPoolExecutor(2) as threads:
        errors = [each.exception() for each in [threads.submit(add, names) for names in ("ab", "ba")]]
    assert ["busy" in str(error) for error in errors if error] == [True]
    assert not any(members.add_user(ctx, name).new_user for name in "ab")


def test_an_upgrade_of_postgresql_waits_for_a_writer_of_the_earlier_release(connect, new_postgresql):
    url = new_postgresql()
    earlier, later = connect(url).database, connect(url, wait_seconds=0.1)
    with earlier.schema_change() as connection:
        migrate.upgrade(connection, "0001")
    with earlier.engine.begin() as connection:
        migrate.require_unchanged(connection, "0001")
        with pytest.raises(StorageError, match="busy"):
            tracks.list_tracks(later)
    assert tracks.list_tracks(later) == []


def test_a_failed_upgrade_changes_nothing_and_no_copy_is_overwritten(connect, tmp_path, monkeypatch):
    ctx, upgrade = connect(f"sqlite:///{tmp_path}/old.db"), migrate.upgrade
    with ctx.database.schema_change() as connection:
        upgrade(connection, "0001")
    earlier = tmp_path / "old.db.before-upgrade-from-0001"
    earlier.write_text("An earlier copy")

    def break_off(connection):
        upgrade(connection, "0003")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migrate, "upgrade", break_off)
        members.add_user(ctx, "assessor-1")
    with ctx.database.snapshot() as connection:
        assert sa.inspect(connection).get_table_names() == ["alembic_version", "users"]
    members.add_user(ctx, "assessor-1")
    assert sorted(tmp_path.glob("*before*")) == [earlier, Path(f"{earlier}.2")]
    assert earlier.read_text() == "An earlier copy"


@pytest.mark.parametrize("url", ["postgresql://campaign:hidden@/name", "postgresql://campaign@/name?password=hidden"])
def test_no_message_shows_the_password(url):
    assert "hidden" not in str(Database(url))


def test_a_missing_folder_gets_a_message(connect, tmp_path):
    with pytest.raises(StorageError, match="folder exists"):
        members.add_user(connect(f"sqlite:///{tmp_path}/missing/campaign.db"), "assessor-1")
