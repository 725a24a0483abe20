"""A PostgreSQL server that crashes, or that is not set up as ours would be."""

import os
import random
import socket
import time

import pytest
import sqlalchemy as sa

from campaign.errors import InputError, StorageError
from campaign.services import backups, grades, judgments, members, tracks
from campaign.services.permissions import Action
from scripts.benchmarks.load.simulated import faults
from tests.factories import make_track
from tests.resilience.campaigns import everything, whole_campaign


def test_a_crash_keeps_what_was_acknowledged_and_work_resumes(cluster, connect):
    ctx = connect(cluster.new_database())
    assessor = whole_campaign(ctx)
    acknowledged = everything(ctx)
    with pytest.raises(StorageError, match="cannot be used"), ctx.write("t", Action.MANAGE_TRACK) as work:
        members.ensure_user(work, "half-added")
        cluster.crash()
    try:
        with pytest.raises(StorageError, match="Check its disk or server"):
            judgments.record(assessor, "t", "1", "a", 1)
    finally:
        cluster.start()
    assert everything(ctx) == acknowledged
    judgments.record(assessor, "t", "1", "a", 1)
    cluster.restart()
    # The pool's connections are all dead by now, which the next caller must not notice.
    assert ("1", "a", 1) in grades.export(ctx, "t").rows()
    assert faults(ctx) == []


def test_a_commit_without_an_answer_says_so_and_its_retry_counts_once(connect, postgresql_url):
    ctx = connect(postgresql_url)
    assessor = whole_campaign(ctx)
    before = len(everything(ctx)["judgments"])

    @sa.event.listens_for(ctx.database.engine, "commit", once=True)
    def lose_the_answer(connection):
        """The commit takes effect, and our own connection breaks before the caller has learnt that."""
        driver = connection.connection.driver_connection
        driver.commit()
        driver.execute("SELECT 1")
        with socket.socket(fileno=os.dup(driver.fileno())) as own:
            own.shutdown(socket.SHUT_RDWR)

    with pytest.raises(StorageError, match="stored whole or not at all"):
        judgments.record(assessor, "t", "1", "a", 1, key="save-1")
    assert judgments.record(assessor, "t", "1", "a", 1, key="save-1").status == "repeated"
    assert len(everything(ctx)["judgments"]) == before + 1


def test_the_servers_defaults_change_nothing(cluster, copy, connect, tmp_path):
    """Another collation, time zone, date style, isolation level, rounding and schema, and hasty commits."""
    url = cluster.new_database("--locale-provider=icu", "--icu-locale=en")
    with connect(url).database.schema_change() as connection:
        connection.exec_driver_sql("CREATE SCHEMA own")
        for setting in ("timezone = 'Pacific/Apia'", "datestyle = 'SQL, DMY'", "synchronous_commit = off",
                        "default_transaction_isolation = serializable", "bytea_output = escape",
                        "extra_float_digits = 0"):  # fmt: skip
            connection.exec_driver_sql(f"ALTER DATABASE {sa.make_url(url).database} SET {setting}")
    ctx, source = connect(f"{url}&options=-csearch_path%3Down"), copy
    for name in ("Zebra", "école", "_first"):
        members.add_user(source, name)
    backups.backup(source, tmp_path / "b")
    backups.restore(ctx, tmp_path / "b")
    assert everything(ctx) == everything(source)
    assert faults(ctx) == []
    with ctx.database.write() as session:
        names = session.scalars(sa.text("SELECT name FROM own.users ORDER BY name")).all()
        assert names == sorted(names)
        assert session.scalar(sa.text("SHOW synchronous_commit")) == "on"
        assert session.scalar(sa.text("SHOW transaction_isolation")) == "read committed"


def test_a_backup_and_a_restore_outlast_the_servers_time_limits(saved, connect, new_postgresql, tmp_path):
    def dawdle(step, done, total):
        if step.endswith(" users"):
            time.sleep(0.4)

    limited = sa.make_url(new_postgresql()).update_query_dict({"options": "-cidle_in_transaction_session_timeout=300"})
    ctx = connect(limited.render_as_string(hide_password=False))
    backups.restore(ctx, saved[0], dawdle)
    assert backups.backup(ctx, tmp_path / "again", dawdle).rows["runs"] == 3


def test_a_key_too_long_for_an_index_is_not_blamed_on_the_disk(connect, sqlite_url, postgresql_url, tmp_path):
    def store(ctx):
        with ctx.database.write() as session:
            statement = sa.text("INSERT INTO documents (collection_id, id) VALUES (1, :id)")
            session.execute(statement, {"id": random.Random(0).randbytes(3000).hex()})

    ctx, source = connect(postgresql_url), connect(sqlite_url)
    with pytest.raises(InputError, match="too long for PostgreSQL"):
        store(ctx)
    store(source)
    backups.backup(source, tmp_path / "b")
    with pytest.raises(InputError, match="refuses a row of documents"):
        backups.restore(ctx, tmp_path / "b")


def test_an_unknown_option_in_the_url_gets_a_message(connect, tmp_path):
    with pytest.raises(InputError, match=r"URL cannot be used.*schema"):
        tracks.list_tracks(connect(f"postgresql:///campaign?host={tmp_path}&schema=public"))


def test_only_an_encoding_that_holds_all_text_is_taken(cluster, connect):
    with pytest.raises(StorageError, match="encoding LATIN1"):
        tracks.create(connect(cluster.new_database("--encoding=LATIN1")), "t")
    untyped = connect(cluster.new_database("--encoding=SQL_ASCII"))
    make_track(untyped, title="検索", runs={"検索": {"1": "文書"}})
    assert [track.title for track in tracks.list_tracks(untyped)] == ["検索"]
    assert faults(untyped) == []


def test_a_role_that_may_not_create_tables_gets_a_message(cluster, connect):
    url = cluster.new_database()
    with connect(url).database.schema_change() as connection:
        connection.exec_driver_sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE ROLE guest LOGIN")
    with pytest.raises(StorageError, match=r"permission denied.*owner"):
        tracks.create(connect(url.replace("postgres@", "guest@")), "t")
