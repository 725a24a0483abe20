"""The forms that the journeys in Chromium do not pass through."""

import html
import io
import re
import tempfile
import threading

import pytest
import sqlalchemy as sa
from selectolax.lexbor import LexborHTMLParser

from campaign.formats.topics import Topic
from campaign.services import collections, jobs, members, runs, submissions, teams, topics, tracks
from campaign.services.accounts import passwords
from tests.factories import make_track, run_file, submit

PASSWORD = "plum orbit kettle"


@pytest.fixture
def organiser(site):
    make_track(site.ctx, grades="-1=Spam, of any kind,0,1=Useful", deadline="2020-08-01", timezone="AoE", max_runs=500)
    return site.client(site.add("organiser-1", "organiser"))


def untouched_form(answer):
    """What a browser would post for the page's first form, left as it is."""
    fields = {}
    for node in LexborHTMLParser(answer.text).css_first("main form").css("input[name], textarea, select"):
        if node.attributes.get("type") == "checkbox" and "checked" not in node.attributes:
            continue
        chosen = node.css_first("option[selected]") or node
        value = node.text() if node.tag == "textarea" else chosen.attributes.get("value") or ""
        fields.setdefault(node.attributes["name"], []).append(value.replace("\n", "\r\n"))
    return fields


def shown_secret(answer):
    return LexborHTMLParser(answer.text).css_first(".copyable input").attributes["value"]


@pytest.mark.parametrize("group", ["", "/runs", "/questions", "/scoring"])
def test_saving_a_settings_form_untouched_changes_nothing(site, organiser, group):
    tracks.edit(site.ctx, "t", guidelines="One\n\n    code <b>", public_runs=True, measures=["P.5,10", "nDCG@10"])
    path = f"/tracks/t/settings{group}"
    assert (
        "Nothing has changed"
        in organiser.post(path, data=untouched_form(organiser.get(path)), follow_redirects=True).text
    )


def test_questions_are_added_and_removed_and_a_refused_form_keeps_them(site, organiser):
    path = "/tracks/t/settings/questions"
    form = untouched_form(organiser.get(path))
    form |= {
        "label-2": "",
        "label-4": "Which model?",
        "key-4": "kind",
        "choices-4": "none\r\nsmall, open",
        "required-4": "on",
    }
    refused = organiser.post(path, data=form)
    assert (refused.status_code, "the same key" in refused.text) == (422, True)
    assert organiser.post(path, data=untouched_form(refused) | {"key-7": ""}).status_code == 302
    asked = tracks.settings(site.ctx, "t")["questions"]
    assert [each["key"] for each in asked] == ["kind", "description", "which_model"]
    assert (asked[2]["choices"], asked[2]["required"]) == (["none", "small, open"], True)


def test_a_track_goes_to_toml_and_comes_back_as_a_new_track_or_a_clone(site, organiser):
    exported = organiser.get("/tracks/t/settings/track.toml").data
    admin = site.client(site.add("admin-1", admin=True))
    admin.post("/new-track", data={"name": "read", "file": (io.BytesIO(exported), "t.toml")})
    organiser.post("/tracks/t/settings/clone", data={"name": "copy", "topics": "on"})
    original = tracks.settings(site.ctx, "t")
    assert tracks.settings(site.ctx, "read") == original
    assert tracks.settings(site.ctx, "copy") == original | {"deadline": None}
    assert len(topics.list_topics(site.as_user("organiser-1"), "copy")) == 2
    refused = organiser.post("/tracks/t/settings/file", data={"file": (io.BytesIO(b"max_run = 3"), "t.toml")})
    assert (refused.status_code, "no such setting" in refused.text) == (422, True)


def test_a_topic_is_written_with_its_author_reworded_left_out_and_removed(site, organiser):
    path, name = "/tracks/t/topics/write", "a/b?c"
    new = {"id": name, "field-title": "Tides", "other_name": "Query", "other_text": "tide"}
    organiser.post(path, data=untouched_form(organiser.get(path)) | new)
    form = untouched_form(organiser.get(path, query_string={"id": name}))
    organiser.post(path, query_string={"id": name}, data=form | {"field-narrative": "One\r\n\r\nTwo"})
    organiser.post("/tracks/t/topics/leave-out", data={"topic": name})
    fields = {"title": "Tides", "query": "tide", "narrative": "One\n\nTwo"}
    assert topics.list_topics(site.ctx, "t", name) == [topics.TopicView(name, fields, "organiser-1", True)]
    organiser.post("/tracks/t/topics/remove", data={"topic": name})
    assert len(topics.list_topics(site.ctx, "t")) == 2


def test_an_uploads_ids_can_lose_their_prefix(site, organiser):
    organiser.post("/tracks/t/topics/upload", data={"file": (io.BytesIO(b"MB007\tbees\n"), "t.tsv"), "prefix": "MB"})
    assert [topic.id for topic in topics.list_topics(site.ctx, "t")] == ["1", "2", "7"]


def test_past_the_deadline_a_team_can_only_check_until_it_gets_an_extension(site, organiser):
    member = site.client(site.add("member-1", "participant", "team-a"))
    for tag in "abc":
        submit(site.ctx, tag, {"1": "a"}, late=True)
    page = member.get("/tracks/t/submit").text
    assert "The deadline passed at 2020-08-01 23:59 AoE" in page
    assert "Submit the run" not in page
    assert member.post("/tracks/t/runs/c/move", data={"direction": "up"}).status_code == 409
    organiser.post("/tracks/t/teams/team-a/extension", data={"until": "2099-08-10"})
    member.post("/tracks/t/runs/c/move", data={"direction": "up"})
    member.post("/tracks/t/runs/a/move", data={"direction": "down"})
    assert "b is withdrawn" in member.post("/tracks/t/runs/b/withdraw", follow_redirects=True).text
    assert [run.tag for run in runs.list_runs(site.ctx, "t")] == ["c", "a"]
    assert "Extended to" in member.get("/tracks/t/team").text


def test_someone_registers_is_approved_and_brings_a_colleague(site, organiser):
    tracks.edit(site.ctx, "t", open_registration=True)
    account = {"password": PASSWORD, "again": PASSWORD}
    asker = site.client()
    assert "/register/t" in asker.get("/").text
    assert "differ" in asker.post("/register/t", data={"name": "asker", "team": "team-a", "password": PASSWORD}).text
    done = asker.post("/register/t", data={"name": "asker", "team": "team-a"} | account, follow_redirects=True)
    assert "Your request awaits an organiser" in done.text
    assert asker.get("/tracks/t").status_code == 404
    organiser.post("/tracks/t/people/requests", data={"name": "asker", "approve": ""})
    link = shown_secret(site.client("asker").post("/tracks/t/teams/team-a/join-link"))
    assert site.client().post(link, data={"name": "colleague"} | account).location == "/tracks/t"
    assert teams.list_teams(site.ctx, "t")[0].members == ["asker", "colleague"]


def test_a_token_from_the_account_page_and_other_sessions_end_with_the_password(site):
    passwords.set_password(site.ctx, site.add("member-1"), PASSWORD)
    browser, other = site.client("member-1"), site.client("member-1")
    bearer = {"Authorization": f"Bearer {shown_secret(browser.post('/account/tokens'))}"}
    assert other.get("/api/v1/me", headers=bearer).json["name"] == "member-1"
    browser.post(
        "/account/password", data={"current": PASSWORD, "password": "new words here", "again": "new words here"}
    )
    assert browser.get("/api/v1/me").status_code == 200
    assert other.get("/api/v1/me").status_code == other.get("/api/v1/me", headers=bearer).status_code == 401


def test_a_failed_collection_load_names_the_file_as_sent_and_leaves_nothing(site, tmp_path, monkeypatch):
    monkeypatch.setattr("campaign.web.pages.jobs.WAIT_SECONDS", 60)
    (folder := tmp_path / "uploads").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    sent = {"name": "c", "file": (io.BytesIO(b"d1\tone\nd1\ttwo\n"), "../../" + "é" * 200 + "docs.tsv")}
    page = (
        site.client(site.add("admin-1", admin=True)).post("/admin/collections", data=sent, follow_redirects=True).text
    )
    assert "docs.tsv" in html.unescape(page)
    assert str(folder) not in page
    assert (list(folder.iterdir()), collections.list_collections(site.ctx)) == ([], [])


def test_a_job_page_follows_the_progress_and_moves_on_by_itself(site, visit):
    finish = threading.Event()

    def task(ctx, progress):
        progress("Reading files", 3, 4)
        finish.wait(60)
        return "All is read."

    job = jobs.start(site.as_user(site.add("admin-1", admin=True)), "Loading", task, "/account", "/")
    page = visit("admin-1", f"/jobs/{job}")
    page.locator("progress[value='3'][max='4']").wait_for()
    finish.set()
    page.get_by_text("All is read.").wait_for()
    assert page.url.endswith("/account")


def test_a_list_makes_no_query_per_row(site, organiser):
    def count_queries(path):
        queries.clear()
        assert organiser.get(f"/tracks/t{path}").status_code == 200
        assert queries
        return len(queries)

    def grow(numbers):
        topics.load(site.ctx, "t", [Topic(f"x{n}", {"title": "T"}) for n in numbers], author=f"author-{numbers[0]}")
        sent = [submissions.Submission(run_file(f"r{n}", {"1": "a"}), f"team-{n // 2}") for n in numbers]
        submissions.submit(site.ctx, "t", sent, submissions.Terms(late=True))
        for n in numbers:
            members.add_user(site.ctx, f"member-{n}", track="t", role=members.Role.PARTICIPANT, team=f"team-{n // 2}")
        paths = ["", "/topics", "/runs", "/teams", "/teams/team-0", "/people", "/journal", "/submit"]
        return {path: count_queries(path) for path in paths}

    queries = []
    sa.event.listen(site.ctx.database.engine, "before_cursor_execute", lambda *call: queries.append(call[2]))
    assert grow(range(2)) == grow(range(2, 8))


def test_a_long_list_is_searched_and_paged(site, organiser):
    topics.load(site.ctx, "t", [Topic(str(n), {"title": f"{'Odd' if n % 2 else 'Even'} one"}) for n in range(1, 121)])
    page = organiser.get("/tracks/t/topics?q=ODD&page=99").text
    assert re.findall(r"Edit topic (\d+)", page) == [str(n) for n in range(101, 121, 2)]
    assert "?q=ODD&amp;page=1" in page


def test_a_post_from_a_page_that_outlived_its_session_is_said_to_be_unsaved(site, organiser):
    sent = {"data": {"file": (io.BytesIO(b"1 Q0 a 1 1 r"), "run")}, "follow_redirects": True}
    answer = site.client().post("/tracks/t/submit", headers={"Referer": "http://localhost/tracks/t/submit"}, **sent)
    assert "was not saved" in answer.text
    assert answer.request.args["next"] == "/tracks/t/submit"
    assert "was not saved" not in site.client().get("/tracks/t/submit", follow_redirects=True).text
