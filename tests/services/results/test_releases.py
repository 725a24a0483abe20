import pytest
from sqlalchemy import select

from campaign.db.models.releases import Release, ReleaseContent
from campaign.db.models.runs import RunRanking
from campaign.errors import ForbiddenError, InputError, NotFoundError, StateError, StorageError
from campaign.formats.topics import Topic
from campaign.reports.results import downloads, exhibits
from campaign.services import imports, journal, members, pools, runs, sources, topics, tracks
from campaign.services.context import Context
from campaign.services.results import changes, readiness, releases
from campaign.services.results.views import open_results
from tests.factories import make_track, submit
from tests.judging import take_in
from tests.results import GRADES, RUNS, board, joined, judged_track, publish

# For rules that rest on no query besides those that the other tests make on both databases.
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def phase(ctx):
    with ctx.read("t", releases.Action.VIEW_TRACK) as work:
        return work.track.phase


def everything(url, release):
    """Every table of a release, read over a new connection so that nothing comes from a cache."""
    ctx = Context.operator(url)
    results = open_results(ctx, "t", release)
    chosen = exhibits.Selection(runs=["gamma"], topic="1")
    names = [name for name in exhibits.TABLES if not name.startswith(("changed", "pairs", "differences"))]
    names = [f"{name}.json" for name in names] + ["qrels.txt", "run.txt", "manifest.json"]
    files = {name: downloads.file(results, name, chosen) for name in names}
    files["unfrozen"] = downloads.file(results, "pairs.csv", exhibits.Selection("recall_2", test="randomisation"))
    files["zip"] = downloads.team_zip(results, "team-b")
    ctx.database.close()
    return files


def test_a_release_stays_as_it_was_whatever_happens_later(ctx, database_url):
    judged_track(ctx)
    publish(ctx)
    before = everything(database_url, 1)

    take_in(ctx, "assessor-1", {"1": "a=0 x=2 z=1"})
    take_in(ctx, "assessor-2", {"2": "c=0"})
    submit(ctx, "late", {"1": "z"}, "team-c", late=True, official=True)
    runs.withdraw(ctx, "t", "gamma")
    runs.set_official(ctx, "t", "beta", False)
    pools.build(ctx, "t", 20)
    topics.set_left_out(ctx, "t", ["3"], True)
    topics.load(ctx, "t", [Topic("1", {"title": "Reworded"})])
    tracks.edit(ctx, "t", title="New", relevant_from=2, trec_eval=9, measures=["P_5"])
    publish(ctx, allow_incomplete=True)

    assert everything(database_url, 1) == before
    assert list(board(ctx, 2)) == ["alpha", "late", "beta"]
    assert releases.verify(ctx, "t") == []


def test_going_public_makes_no_new_release(ctx):
    judged_track(ctx)
    assert "teams only" in str(publish(ctx))
    assert phase(ctx) == "released"
    assert "no new one" in str(publish(ctx))
    assert str(publish(ctx, "public")) == "Release 1 of t is now public."
    assert (phase(ctx), len(releases.list_releases(ctx, "t"))) == ("public", 1)
    publish(ctx, "teams")
    assert phase(ctx) == "public"
    actions = [entry.action for entry in journal.entries(ctx, "t")[0] if entry.action.startswith("release")]
    assert sorted(actions) == ["release.make", "release.public"]


@on_sqlite
def test_the_latest_release_can_go_public_though_judging_went_on(ctx):
    judged_track(ctx)
    with pytest.raises(StateError, match="no release yet"):
        publish(ctx, "public", as_released=True)
    publish(ctx)
    take_in(ctx, "assessor-1", {"2": "c=0"})
    assert publish(ctx, "public", as_released=True).release.number == 1
    assert board(ctx.as_user(None))["alpha"]["map"] == 1


@on_sqlite
def test_a_pair_with_no_official_grade_blocks_unless_allowed(ctx):
    judged_track(ctx, grades=GRADES | {"3": "d=1 x=0"})
    with pytest.raises(StateError, match="1 pair with no official grade: y for topic 3"):
        publish(ctx)
    assert (phase(ctx), releases.list_releases(ctx, "t")) == ("closed", [])
    assert publish(ctx, allow_incomplete=True).results.facts.ungraded == 1
    assert publish(ctx, "public").release.number == 1


def test_what_cannot_be_released_is_refused(ctx):
    make_track(ctx, topic_ids=list(GRADES), runs=RUNS, grades=[0, 1, 2])
    with pytest.raises(StateError, match="closed first"):
        publish(ctx)
    tracks.close_track(ctx, "t")
    with pytest.raises(StateError, match="no official grades"):
        publish(ctx)
    take_in(ctx, "assessor-1", GRADES)
    for wrong in ({"to": "world"}, {"seed": -1}, {"note": "x" * 3000}, {"note": "\0"}):
        with pytest.raises(InputError):
            publish(ctx, **wrong)
    with pytest.raises(ForbiddenError):
        publish(joined(ctx, "person-a", "participant", "team-a"))
    for tag in ("alpha", "beta", "gamma"):
        runs.set_official(ctx, "t", tag, False)
    with pytest.raises(StateError, match="no official runs"):
        publish(ctx)


def test_preparing_holds_no_lock_and_a_rival_release_or_run_is_noticed(ctx):
    judged_track(ctx)
    first, rival = (releases.prepare(ctx, "t", releases.Request()) for _ in range(2))
    take_in(ctx, "assessor-1", {"2": "c=0"})
    releases.commit(ctx, first)
    assert board(ctx, 1)["alpha"]["map"] == 1
    with pytest.raises(StateError, match="Someone else"):
        releases.commit(ctx, rival)
    stale = releases.prepare(ctx, "t", releases.Request())
    runs.withdraw(ctx, "t", "gamma")
    with pytest.raises(StateError, match="runs changed"):
        releases.commit(ctx, stale)


@on_sqlite
def test_a_correction_shows_what_moved(ctx):
    judged_track(ctx)
    publish(ctx)
    take_in(ctx, "assessor-1", {"2": "c=0 x=1", "1": "b=0 new=0"})
    submit(ctx, "late", {"1": "y"}, "team-c", late=True, official=True)
    tracks.edit(ctx, "t", title="Corrected")
    found = changes.changes(publish(ctx).results)
    tables = {name: [tuple(row.values()) for row in exhibits.records(each)] for name, each in found.tables().items()}
    assert tables["judgments"] == [("1", "b", 1, 0), ("1", "new", None, 0), ("2", "c", 1, 0), ("2", "x", 0, 1)]
    assert ("beta", "map", pytest.approx(2 / 3), 1) in tables["scores"]
    assert tables["ranks"] == [("beta", 2, 1), ("alpha", 1, 2), ("late", None, 4)]
    assert tables["runs"] == [("late", "in the release", None, True)]
    assert tables["settings"] == [("title", "t", "Corrected")]

    own = changes.changes(open_results(joined(ctx, "person-a", "participant", "team-a"), "t"))
    assert (set(own.scores["run"]), own.ranks["run"], own.runs["run"]) == ({"alpha"}, [], [])


@on_sqlite
def test_each_audience_sees_only_the_releases_made_for_it(ctx):
    judged_track(ctx)
    visitor, team = ctx.as_user(None), joined(ctx, "person-a", "participant", "team-a")
    for to, grades in (("teams", "c=0"), ("public", "c=2"), ("teams", "c=1")):
        take_in(ctx, "assessor-1", {"2": grades})
        publish(ctx, to)
    assert open_results(visitor, "t").release.number == 2
    for hidden in (1, 3):
        with pytest.raises(NotFoundError):
            open_results(visitor, "t", hidden)
    with pytest.raises(NotFoundError):
        changes.changes(open_results(visitor, "t"), since=1)
    assert [len(board(team, number)) for number in (1, 2, 3)] == [1, 3, 1]
    assert set(changes.changes(open_results(team, "t", 2)).scores["run"]) == {"alpha"}


def test_verify_finds_a_changed_ranking_and_a_damaged_release(ctx, database_url):
    judged_track(ctx)
    publish(ctx)
    with ctx.database.write() as session:
        first, second, _ = session.scalars(select(RunRanking).order_by(RunRanking.run_id))
        first.content = second.content
    assert "Release 1 of t: map comes out differently for alpha" in releases.verify(ctx, "t")

    with ctx.database.write() as session:
        session.get(ReleaseContent, session.scalar(select(Release.id))).content += b"x"
    assert "does not match its checksum" in releases.verify(ctx, "t")[0]
    with pytest.raises(StorageError, match="checksum"):
        open_results(ctx, "t")


def test_runs_of_teams_that_had_an_organiser_or_assessor_are_marked(ctx):
    judged_track(ctx, RUNS | {"team-c/delta": {"1": "a"}, "team-d/epsilon": {"1": "a"}})
    joined(ctx, "outsider", "participant", "team-a")
    joined(ctx, "assessor-1", "participant", "team-b")
    for name, team, dropped in (("person-c", "team-c", "organiser"), ("person-d", "team-d", "participant")):
        joined(ctx, name, "participant", team)
        joined(ctx, name, "organiser")
        members.remove_role(ctx, "t", name, members.Role(dropped))
    publish(ctx)
    assert {tag for tag, row in board(ctx).items() if not row["insider"]} == {"alpha"}


@on_sqlite
def test_model_labelled_grades_are_declared_only_where_they_count(ctx):
    judged_track(ctx)
    take_in(ctx, "model-1", {"1": "z=1"}, model=True)
    assert publish(ctx).results.facts.model_sources == []
    sources.count_model(ctx, "t", "model-1", True)
    results = publish(ctx).results
    assert results.facts.model_sources == ["model-1"]
    assert b"model-1" in downloads.manifest(results, {})


def test_readiness_lists_each_kind_of_finding(ctx):
    make_track(ctx, topic_ids="1234", runs=RUNS, phase="closed", grades=[0, 1, 2])
    pools.build(ctx, "t", 10)
    take_in(ctx, "assessor-1", GRADES | {"3": "d=0 x=0"})
    second = take_in(ctx, "assessor-2", {"1": "a=0 b=1 x=0"})
    found = readiness.check(ctx, "t")
    assert not found.ready
    assert [(row["check"], row["topic"], row["document"]) for row in exhibits.records(found.columns())] == [
        ("no-official-grade", "3", "y"),
        ("open-disagreement", "1", "a"),
        ("low-agreement", None, None),
        ("low-agreement", "1", None),
        ("no-relevant-document", "3", None),
        ("unjudged-topic", "4", None),
    ]
    imports.retract(ctx, "t", second.number)
    topics.set_left_out(ctx, "t", ["3", "4"], True)
    assert readiness.check(ctx, "t").columns()["check"] == []
    assert publish(ctx).results.topics == ["1", "2"]
