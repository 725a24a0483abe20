"""Each step is tried with less room than it needs, and with more each time, so that it fails at many points."""

import resource
import sqlite3
from contextlib import closing, contextmanager

import pytest
import sqlalchemy as sa

from campaign.db import migrate
from campaign.errors import StorageError
from campaign.services import backups, imports, judgments, pools, tracks
from campaign.services.results import releases
from scripts.benchmarks.load.simulated import faults
from tests.factories import make_track, qrels_file, submit
from tests.resilience.campaigns import assessor_of, everything


@contextmanager
def room_for(size):
    """No file of this process can be written beyond `size` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def failures(step, sizes):
    """Gives way after each failure of the step, until there is room enough."""
    for attempt, size in enumerate(sizes):
        try:
            with room_for(size):
                step()
        except StorageError:
            yield
        else:
            assert attempt, "It needed no room, so nothing was tested"
            return
    pytest.fail("It never had room enough")


def test_a_step_that_runs_out_of_room_changes_nothing_and_can_be_repeated(copy):
    ctx, assessor = copy, assessor_of(copy)
    for step in (
        lambda: judgments.record(assessor, "t", "1", "a", 1),
        lambda: submit(ctx, "three", {"1": "f e d"}, "team-three", late=True),
        lambda: pools.build(ctx, "t", 3),
        lambda: imports.import_judgments(ctx, "t", qrels_file({"1": "f=1"}), "assessor-3"),
        lambda: releases.publish(ctx, "t", releases.Request(allow_incomplete=True)),
    ):
        ctx.database.close()  # empties the log, whose growth is what needs the room
        before = everything(ctx)
        for _ in failures(step, range(0, 1 << 20, 20_000)):
            assert everything(ctx) == before
        assert everything(ctx) != before
    assert faults(ctx) == []


def test_the_message_names_the_full_disk(connect, sqlite_url):
    ctx = connect(sqlite_url)
    make_track(ctx)
    with ctx.database.write() as session:
        session.execute(sa.text("PRAGMA max_page_count = 1"))  # SQLite then answers as to a full disk
    many = qrels_file({"1": " ".join(f"d{number}=1" for number in range(2000))})
    with pytest.raises(StorageError, match=r"disk of the database .* is full\. Free some space"):
        imports.import_judgments(ctx, "t", many, "assessor-1")
    assert imports.list_imports(ctx, "t") == []


def test_a_backup_or_restore_without_room_leaves_nothing(copy, connect, tmp_path):
    ctx, file, target = copy, tmp_path / "b", connect(f"sqlite:///{tmp_path}/restored.db")
    for _ in failures(lambda: backups.backup(ctx, file), range(0, 1 << 20, 30_000)):
        assert list(tmp_path.glob("b*")) == []
    for _ in failures(lambda: backups.restore(target, file), range(0, 1 << 22, 300_000)):
        with target.database.snapshot() as connection:
            assert sa.inspect(connection).get_table_names() == []
    assert everything(target) == everything(ctx)


def test_an_upgrade_without_room_changes_nothing(connect, tmp_path):
    ctx = connect(f"sqlite:///{tmp_path}/old.db")
    with ctx.database.schema_change() as connection:
        migrate.upgrade(connection, "0004")
    for _ in failures(lambda: tracks.list_tracks(ctx), range(0, 1 << 22, 150_000)):
        with closing(sqlite3.connect(ctx.database.path)) as connection:
            assert connection.execute("SELECT * FROM alembic_version").fetchall() == [("0004",)]
    assert [path.name for path in tmp_path.glob("*before*")] == ["old.db.before-upgrade-from-0004"]
