"""Each check is shown a kind of damage that it must find."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
import zstandard

from campaign.db import migrate
from campaign.errors import ForbiddenError, NotFoundError
from campaign.formats.streams import Upload
from campaign.services import collections, imports, runs, topics, tracks, verification
from campaign.services.context import Context
from scripts.benchmarks.load.simulated import faults
from tests.factories import make_track, submit
from tests.resilience.campaigns import everything, whole_campaign

RANKING_OF = "(SELECT content FROM run_rankings WHERE run_id = {})"
DAMAGE = {
    "DROP INDEX ix_runs_track_id_tag": "schema: The index ix_runs_track_id_tag is missing",
    "DROP TABLE handovers": "schema: The table handovers is missing",
    "DELETE FROM users WHERE name = 'assessor-2'": "references: imports has 1 row pointing at missing users",
    "UPDATE run_files SET content = :other WHERE run_id = 1": "runs: The file of run one is missing or does not match",
    "UPDATE run_files SET content = :noise WHERE run_id = 3": "runs: The file of run two (version 2) is missing",
    "DELETE FROM run_files WHERE run_id = 2": "runs: The file of run two is missing",
    f"UPDATE run_rankings SET content = {RANKING_OF.format(2)} WHERE run_id = 3": "runs: The ranking of run two (",
    "UPDATE run_rankings SET content = :noise WHERE run_id = 1": "runs: The ranking of run one for trec_eval 10",
    "UPDATE vocabulary_parts SET content = :noise": "runs: The document ids that the rankings share are damaged",
    "DELETE FROM vocabulary_parts WHERE start > 0": "runs: The ranking of run two for",
    "UPDATE runs SET lines = 9 WHERE id = 1": "runs: The receipt of run one miscounts",
    "UPDATE document_blocks SET content = :noise": "documents: Block 1, with documents of c.tsv, is damaged",
    "UPDATE document_blocks SET content = :other": "documents: The text of a, b, c, d, e and 1 more does not match",
    "UPDATE documents SET position = 0 WHERE id = 'b'": "documents: The index does not lead to the right text",
    "DELETE FROM documents WHERE id = 'b'": "documents: It should have 6 documents, 6 with text, but has 5 and 5",
    "UPDATE official_grades SET grade = 1 - grade WHERE document = 'a'": "grades: Topic 1, document a",
    "DELETE FROM judgments WHERE document = 'f'": "invariants: The queue and the judgments differ",
    "DELETE FROM run_rankings WHERE run_id = 1": "invariants: Runs have no ranking for the track's trec_eval: one",
    "UPDATE teams SET track_id = 2 WHERE id = 2": "invariants: Runs belong to a team of another track: two",
    "UPDATE memberships SET team_id = NULL": "invariants: Participants have no team in the track: participant-1",
    "UPDATE judgments SET grade = 7 WHERE document = 'a'": "invariants: Judgments have a grade that is not on",
    "DELETE FROM judgments WHERE import_id = 1 AND document = 'd'": "invariants: Imports do not have the judgments",
    "DELETE FROM pool_pairs WHERE document = 'a'": "invariants: Assigned pairs are not in the pool: 1/a",
    "DELETE FROM journal WHERE action = 'run.replace'": "invariants: The journal and the stored runs differ",
    "UPDATE tracks SET phase = 'closed'": "invariants: The track is closed, and its releases are: 1",
    "UPDATE release_contents SET content = :noise": "releases: Release 1 of t: Release 1 does not match its checksum",
    f"UPDATE run_rankings SET content = {RANKING_OF.format(1)}": "releases: Release 1 of t: map comes out differently",
    "UPDATE runs SET warnings = 'not JSON'": "runs: The check could not be finished",
}
VALUES = {"other": zstandard.compress(b"1 Q0 a 1 1 one\n"), "noise": b"noise"}


@pytest.fixture(scope="module")
def reused(original, tmp_path_factory):
    """One context for every kind of damage, since a new one would compile each statement again."""
    ctx = Context.operator(f"sqlite:///{shutil.copy(original, tmp_path_factory.mktemp('verify'))}")
    with closing(ctx.database):
        yield ctx


@pytest.fixture
def sound(reused, original):
    with closing(sqlite3.connect(original)) as source, closing(sqlite3.connect(reused.database.path)) as target:
        source.backup(target)
    tracks.create(reused, "other")
    return reused


def damage(ctx, statement):
    """As a person with an SQLite shell would, where foreign keys are off."""
    with closing(sqlite3.connect(ctx.database.path)) as connection, connection:
        connection.execute(statement, VALUES)


@pytest.mark.parametrize("statement", DAMAGE)
def test_damage_is_found(sound, statement):
    damage(sound, statement)
    found = faults(sound, None if DAMAGE[statement].startswith(("schema", "references")) else "t")
    assert any(fault.startswith(DAMAGE[statement]) for fault in found), found


def test_a_changed_page_is_found(copy):
    path = copy.database.path
    with closing(sqlite3.connect(path)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'ix_judgments_pair'")
        [(size,)] = connection.execute("PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek(page * size - 40)
        file.write(bytes(40))
    assert any(fault.startswith("pages: ") for fault in faults(copy))


def test_a_sequence_that_is_behind_is_found(connect, postgresql_url):
    ctx = connect(postgresql_url)
    make_track(ctx)
    with ctx.database.write() as session:
        session.execute(sa.text("SELECT setval('topics_id_seq', 2, false)"))
    assert faults(ctx) == ["numbering: The sequence public.topics_id_seq is behind the ids of topics"]


def test_what_organisers_may_do_is_no_fault_and_verifying_changes_nothing(ctx):
    whole_campaign(ctx)
    imports.retract(ctx, "t", 1)
    tracks.edit(ctx, "t", trec_eval=9)
    topics.set_left_out(ctx, "t", ["2"], True)
    make_track(ctx, "padded", topic_ids=["051", "052"], runs={"gone": {"51": "a=1 b=1", "52": "c"}})
    runs.withdraw(ctx, "padded", "gone")
    submit(ctx, "kept", {"0051": "b a"}, track="padded")
    collections.load(ctx, "ids", [Upload("c.tsv", b"a\tText\nb\tText\n")], collections.LoadOptions(ids_only=True))
    collections.load(ctx, "ids", [Upload("d.tsv", b"a\tText\na\tAgain\n")], collections.LoadOptions(skip_broken=True))
    before = everything(ctx)
    assert faults(ctx) == []
    assert everything(ctx) == before


def test_one_track_can_be_checked_alone_by_an_administrator(copy):
    tracks.create(copy, "other")
    assert {each.subject for each in verification.verify(copy, "t")} == {"track t", "collection c"}
    with pytest.raises(NotFoundError):
        verification.verify(copy, "missing")
    with pytest.raises(ForbiddenError):
        verification.verify(copy.as_user(1))


def test_an_emptied_or_older_database_neither_passes_nor_changes(cli, connect, tmp_path):
    path = tmp_path / "campaign.db"
    path.touch()
    assert "is blank" in cli("verify", code=1).stderr
    with connect(f"sqlite:///{path}").database.schema_change() as connection:
        migrate.upgrade(connection, "0001")
    before = path.read_bytes()
    assert "earlier release" in cli("verify", code=1).stderr
    assert path.read_bytes() == before


def test_the_command_says_what_is_wrong_and_fails(copy, cli):
    damage(copy, "UPDATE runs SET lines = 9 WHERE id = 1")
    result = cli("verify", "--format", "json", code=1)
    assert "track t: The receipt of run one miscounts" in result.stderr
    assert [each["check"] for each in json.loads(result.stdout) if each["faults"]] == ["runs"]
    cli("backup", "b")
    assert "Found 1 fault" in cli("verify", "--backup", "b", code=1).stderr
