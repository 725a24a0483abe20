from datetime import UTC, datetime

import pytest

from campaign.db.models.tracks import Role
from campaign.errors import ForbiddenError, InputError, NotFoundError, StateError
from campaign.formats.streams import Upload
from campaign.formats.topics import Topic
from campaign.services import collections, deadlines, evaluation, imports, journal, members, topics, tracks
from campaign.services.track_settings import from_toml, to_toml, validated
from tests.factories import make_track, qrels_file, submit


def person(ctx, role, team=None):
    return ctx.as_user(members.add_user(ctx, role, track="t", role=role, team=team).user_id)


def labels(ctx):
    return {grade["value"]: grade["label"] for grade in tracks.settings(ctx, "t")["grades"]}


def summary(ctx, measure):
    return evaluation.evaluate(ctx, "t", [measure]).summary[measure].tolist()


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2027-08-01", "2027-08-01 21:59:59.999999"),
        ("1 August 2027", "2027-08-01 21:59:59.999999"),
        ("2027/08/01", "2027-08-01 21:59:59.999999"),
        ("31.07.2027", "2027-07-31 21:59:59.999999"),
        ("Aug 1, 2027 5pm", "2027-08-01 15:00:00"),
        ("2027-08-01 00:00", "2027-07-31 22:00:00"),
        ("2027-08-01 23:59 AoE", "2027-08-02 11:59:00"),
        ("1 August 2027 (AoE)", "2027-08-02 11:59:59.999999"),
        ("2027-08-01T17:00Z", "2027-08-01 17:00:00"),
        ("2027-10-31 02:30+01:00", "2027-10-31 01:30:00"),
    ],
)
def test_deadlines_as_people_type_them(typed, expected):
    moment = deadlines.parse(typed, "Europe/Paris")
    assert moment == datetime.fromisoformat(expected).replace(tzinfo=UTC)
    assert deadlines.parse(deadlines.typed(moment, "Europe/Paris"), "Europe/Paris") == moment


@pytest.mark.parametrize(
    "typed",
    [
        "01/08/2027",
        "August 2027",
        "1 August",
        "27-08-01",
        "soon",
        "2027-02-30",
        "2027-10-31 02:30",
        "1 Aug 2027 17:00 EST",
    ],
)
def test_an_unclear_deadline_is_refused(typed):
    with pytest.raises(InputError):
        deadlines.parse(typed, "Europe/Paris")


def test_all_bad_settings_are_reported_together():
    with pytest.raises(InputError) as caught:
        validated({"grades": "0,1", "relevant_from": 2, "timezone": "Mars", "max_runs": 0, "dedline": "2027-01-01"})
    assert {problem.kind for problem in caught.value.problems} == {"grades", "timezone", "max_runs", "dedline"}


def test_labels_and_measures_may_hold_commas():
    settings = validated({"grades": "0=No, not at all; 1=Yes", "measures": "map, P.5,10 AP(rel=2,judged_only=True)"})
    assert [grade.label for grade in settings.grades] == ["No, not at all", "Yes"]
    assert settings.measures == ["map", "P.5,10", "AP(rel=2,judged_only=True)"]


def test_settings_survive_toml(ctx):
    tracks.create(ctx, "t", grades="-1,0,1,2", guidelines='Say "hi"\n\nthen go', deadline="2027-08-01", timezone="aoe")
    tracks.create(ctx, "copy", **from_toml(Upload("t.toml", to_toml(tracks.settings(ctx, "t")).encode())))
    assert tracks.settings(ctx, "copy") == tracks.settings(ctx, "t")


def test_usual_labels_follow_the_threshold_and_written_ones_stay(ctx):
    tracks.create(ctx, "t", grades="0,1,2")
    tracks.edit(ctx, "t", relevant_from=2)
    assert labels(ctx) == {0: "Not relevant", 1: "Related", 2: "Relevant"}
    tracks.edit(ctx, "t", grades="0=No,1=Partly,2=Yes")
    tracks.edit(ctx, "t", grades="0,1,2,3")
    assert labels(ctx) == {0: "No", 1: "Partly", 2: "Yes", 3: "Highly relevant"}


def test_a_name_is_taken_whatever_its_case_and_a_measure_must_exist(ctx):
    tracks.create(ctx, "t")
    with pytest.raises(StateError):
        tracks.create(ctx, "T")
    with pytest.raises(InputError, match="mapp"):
        tracks.create(ctx, "u", measures=["mapp"])


def test_a_track_averages_over_every_judged_topic_at_its_own_threshold(ctx):
    make_track(ctx, topic_ids="123", grades="0,1,2", relevant_from=2, runs={"r": {"1": "b", "3": "x"}})
    imports.import_judgments(ctx, "t", qrels_file({"1": "a=1 b=2", "2": "c=2"}), "assessor-1")
    assert summary(ctx, "recall_10") == [0.5]
    topics.set_left_out(ctx, "t", ["02"], True, "ambiguous")
    assert summary(ctx, "recall_10") == [1.0]


def test_changing_the_version_ranks_the_runs_again(ctx):
    make_track(ctx, runs={"r": {"1": "a=0.30000001 b=0.30000000"}})
    imports.import_judgments(ctx, "t", qrels_file({"1": "a=1"}), "assessor-1")
    assert summary(ctx, "recip_rank") == [1.0]
    tracks.edit(ctx, "t", trec_eval=9)
    submit(ctx, "s", {"1": "z a=1.00000001 b=1"})
    assert summary(ctx, "recip_rank") == [0.5, 1 / 3]
    tracks.edit(ctx, "t", trec_eval=10)
    assert summary(ctx, "recip_rank") == [1.0, 0.5]


def test_edits_never_strand_stored_data(ctx, tmp_path):
    make_track(ctx, topic_ids="123", grades="0,1,2", runs={"r": {"1": "a"}})
    imports.import_judgments(ctx, "t", qrels_file({"2": "a=2"}), "assessor-1")
    (tmp_path / "other.tsv").write_text("b\ttext\n")
    collections.load(ctx, "other", [tmp_path / "other.tsv"])
    for change in ({"grades": "0,1"}, {"collection": "other"}):
        with pytest.raises(StateError):
            tracks.edit(ctx, "t", **change)
    for topic in "12":
        with pytest.raises(StateError, match="cannot be removed"):
            topics.remove(ctx, "t", [topic])
    topics.remove(ctx, "t", ["3"])
    assert ([topic.id for topic in topics.list_topics(ctx, "t")], list(labels(ctx))) == (["1", "2"], [0, 1, 2])


def test_rewording_a_judged_topic_is_journalled_with_both_wordings(ctx):
    make_track(ctx)
    imports.import_judgments(ctx, "t", qrels_file({"1": "a=1"}), "assessor-1")
    assert topics.load(ctx, "t", [Topic("01", {"title": "New"})]).reworded == ["1"]
    (entry,), _ = journal.entries(ctx, "t", action="topic.reword")
    assert "has judgments" in entry.summary
    assert (entry.details["before"]["title"], entry.details["after"]) == ("Title 1", {"title": "New"})


def test_ids_that_differ_by_leading_zeros_clash(ctx):
    tracks.create(ctx, "t")
    with pytest.raises(InputError, match="line 9"):
        topics.load(ctx, "t", [Topic("51", {"title": "a"}, 1), Topic("051", {"title": "b"}, 9)], file="topics")


def test_an_export_for_participants_names_no_author(ctx):
    make_track(ctx, topic_ids=["1"], topic_fields="title,author,created_by")
    topics.save(ctx, "t", "1", {"title": "Bees", "author": "writer", "created_by": "writer"})
    assert topics.export(ctx, "t", "tsv", as_participant=True) == "1\tBees\n"


def test_participants_see_the_chosen_fields_once_open_and_never_an_author(ctx):
    make_track(ctx, phase="draft", topic_fields="title,author")
    topics.save(ctx, "t", "1", {"title": "Bees", "narrative": "Secret", "author": "writer"}, author="writer")
    member = person(ctx, Role.PARTICIPANT, "team-a")
    with pytest.raises(ForbiddenError):
        topics.list_topics(member, "t")
    tracks.open_track(ctx, "t")
    assert topics.list_topics(member, "t")[0] == topics.TopicView("1", {"title": "Bees"}, None, False)
    assert not any(word in topics.export(member, "t", "jsonl") for word in ("Secret", "writer"))
    assert topics.list_topics(ctx, "t")[0].author == "writer"


def test_an_organiser_reaches_no_other_track_or_collection(ctx, tmp_path):
    (tmp_path / "licensed.tsv").write_text("a\ttext\n")
    collections.load(ctx, "licensed", [tmp_path / "licensed.tsv"])
    make_track(ctx)
    make_track(ctx, "other", collection="licensed")
    organiser = person(ctx, Role.ORGANISER)
    with pytest.raises(NotFoundError):
        tracks.settings(organiser, "other")
    with pytest.raises(NotFoundError):
        tracks.edit(organiser, "t", collection="licensed")
    tracks.clone(organiser, "t", "next", topics=True)
    assert [track.name for track in tracks.list_tracks(organiser)] == ["next", "t"]
    assert len(topics.list_topics(organiser, "next")) == 2
