"""Short versions of the trials in `scripts/benchmark`, against a real server."""

import sqlalchemy as sa

from campaign.services import judgments
from scripts.benchmarks.load import kills, rush
from scripts.benchmarks.load.people import Assessor, audit
from scripts.benchmarks.load.simulated import Shape
from tests.resilience.campaigns import assessor_of


def test_a_killed_server_loses_and_doubles_nothing(sqlite_url, tmp_path):
    outcome = kills.trial(sqlite_url, tmp_path, 1)
    assert (outcome.lost, outcome.doubled, outcome.faults) == (0, 0, [])
    assert min(outcome.judgments, outcome.runs, outcome.cut_off) > 0


def test_nor_does_one_whose_postgresql_crashes_before_it_is_killed(cluster, tmp_path):
    strikes = iter([lambda _: cluster.restart(), kills.kill_server])
    outcome = kills.trial(cluster.new_database(), tmp_path, 2, lambda server: next(strikes)(server))
    assert (outcome.lost, outcome.doubled, outcome.faults) == (0, 0, [])
    assert min(outcome.judgments, outcome.runs, outcome.cut_off) > 0
    assert "Traceback" not in (tmp_path / "server.log").read_text()


def test_forty_teams_upload_at_once(database_url, tmp_path):
    outcome = rush.trial(database_url, tmp_path, 40, Shape(topics=2, depth=100, documents=1000))
    assert (len(outcome.seconds), outcome.failed, outcome.lost, outcome.doubled, outcome.faults) == (40, 0, 0, 0, [])


def test_the_audit_sees_a_loss_and_a_double(copy):
    ctx, assessor = copy, assessor_of(copy)
    with ctx.database.write() as session:
        session.execute(sa.text("DELETE FROM judgments WHERE document <> 'a'"))
    person = Assessor("assessor-1", None, [("assessor-1", "1", "a", 0)])
    assert audit(ctx, [person]) == (0, 0)
    judgments.record(assessor, "t", "1", "a", 0, key="again")
    person.acknowledged.append(("assessor-1", "1", "b", 1))
    assert audit(ctx, [person]) == (1, 1)
