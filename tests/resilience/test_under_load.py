"""Short versions of the trials in `scripts/benchmark`, against a real server."""

import sqlalchemy as sa

from campaign.services import judgments
from scripts.benchmarks.load import kills, rush
from scripts.benchmarks.load.people import Person, audit
from scripts.benchmarks.load.simulated import Shape
from tests.resilience.campaigns import whole_campaign


def test_a_killed_server_loses_and_doubles_nothing(database_url, tmp_path):
    outcome = kills.trial(database_url, tmp_path, 2)
    assert (outcome.lost, outcome.doubled, outcome.faults) == (0, 0, [])
    assert min(outcome.judgments, outcome.runs, outcome.cut_off) > 0


def test_nor_does_a_database_that_crashes_under_a_server(cluster, tmp_path):
    outcome = kills.trial(cluster.new_database(), tmp_path, 1, lambda _: cluster.restart())
    assert (outcome.lost, outcome.doubled, outcome.faults) == (0, 0, [])
    assert outcome.cut_off > 0
    assert "Traceback" not in (tmp_path / "server.log").read_text()


def test_forty_teams_upload_at_once(database_url, tmp_path):
    outcome = rush.trial(database_url, tmp_path, 40, Shape(topics=5, depth=200, documents=5000))
    assert (len(outcome.seconds), outcome.failed, outcome.lost, outcome.doubled, outcome.faults) == (40, 0, 0, 0, [])


def test_the_audit_sees_a_loss_and_a_double(connect, sqlite_url):
    ctx = connect(sqlite_url)
    assessor = whole_campaign(ctx)
    with ctx.database.write() as session:
        session.execute(sa.text("DELETE FROM judgments WHERE document <> 'a'"))
    person = Person("assessor-1", None, [("assessor-1", "1", "a", 0)])
    assert audit(ctx, [person]) == (0, 0)
    judgments.record(assessor, "t", "1", "a", 0, key="again")
    person.acknowledged.append(("assessor-1", "1", "b", 1))
    assert audit(ctx, [person]) == (1, 1)
