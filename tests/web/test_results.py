import pytest

from campaign.reports.results.pages import PAGES
from campaign.services.results import releases
from tests.factories import make_track
from tests.judging import take_in
from tests.results import GRADES, judged_track, publish, unzipped

API = "/api/v1/tracks/t"


@pytest.fixture
def track(site):
    judged_track(site.ctx)
    site.add("organiser", "organiser")
    site.add("person-b", "participant", "team-b")


def test_the_api_gives_what_the_caller_may_see(site, track):
    organiser, team, visitor = site.api("organiser"), site.api("person-b"), site.client()

    def seen(client, query=""):
        return [(run["run"], run["rank"]) for run in client.get(f"{API}/results{query}").json["runs"]]

    for route in ("results", "qrels", "releases", "team.zip"):
        assert (team.get(f"{API}/{route}").status_code, visitor.get(f"{API}/{route}").status_code) == (403, 401)
    assert organiser.get(f"{API}/results").json["release"] is None

    publish(site.ctx)
    take_in(site.ctx, "assessor-1", {"2": "c=0"})
    assert seen(team) == [("beta", None), ("gamma", None)]
    assert "alpha" not in team.get(f"{API}/results?per_topic=true").text
    assert "2 0 c 1\n" in team.get(f"{API}/qrels").text
    assert "2 0 c 0\n" in organiser.get(f"{API}/qrels?release=current").text
    assert team.get(f"{API}/qrels?release=current").status_code == 403
    assert "runs/beta.txt" in unzipped(team.get(f"{API}/team.zip").data)

    publish(site.ctx, "public", as_released=True)
    assert seen(team) == seen(visitor) == [("alpha", 1), ("beta", 2), ("gamma", 3)]
    assert [each["number"] for each in visitor.get(f"{API}/releases").json["releases"]] == [1]
    assert visitor.get(f"{API}/results?measure=nope").status_code == 422
    assert visitor.get(f"{API}/team.zip").status_code == 404


def test_no_page_tells_a_team_of_another_before_results_are_public(site, track):
    publish(site.ctx)
    take_in(site.ctx, "assessor-1", {"2": "c=0"})
    publish(site.ctx)
    team = site.client("person-b")
    for name in PAGES:
        answer = team.get(f"/tracks/t/results/{name}?run=beta&topic=1")
        assert answer.status_code == (403 if name == "reusability" else 200), name
        assert "alpha" not in answer.text and "team-a" not in answer.text, name
    for path in ("run", "ranking", "compare", "curves", "files/run.txt", "files/cutoffs.svg"):
        assert team.get(f"/tracks/t/results/{path}?run=alpha&topic=1").status_code == 404, path


def test_a_team_with_no_run_still_has_its_pages(site, track):
    site.add("person-c", "participant", "team-c")
    publish(site.ctx)
    team = site.client("person-c")
    for path in ("overview", "leaderboard", "topics", "topic?topic=1", "curves", "compare", "files/team.zip"):
        assert team.get(f"/tracks/t/results/{path}").status_code == 200, path
    assert site.api("person-c").get(f"{API}/results").json["runs"] == []


def test_before_there_is_anything_to_score(site):
    make_track(site.ctx, topic_ids=list(GRADES), grades=[0, 1, 2])
    site.add("organiser", "organiser")
    organiser = site.client("organiser")
    assert "has no runs" in organiser.get("/tracks/t/results").text
    assert "once the track is closed" in organiser.get("/tracks/t/publish").text
    take_in(site.ctx, "assessor-1", GRADES)
    assert "1 0 a 2" in organiser.get(f"{API}/qrels").text


def test_downloads_and_refusals(site, track):
    organiser = site.client("organiser")
    plot = organiser.get("/tracks/t/results/files/curves.svg?run=alpha&run=beta")
    assert (plot.mimetype, "sandbox" in plot.headers["Content-Security-Policy"]) == ("image/svg+xml", True)
    table = organiser.get("/tracks/t/results/files/leaderboard.csv?where=team%3Dteam-a")
    assert len(table.text.splitlines()) == 2
    assert "t-preview-leaderboard.csv" in table.headers["Content-Disposition"]
    for path, status in {
        "nothing": 404,
        "files/leaderboard.exe": 404,
        "files/roc.svg?run=alpha&topic=1": 409,
        "run": 422,
        "changes": 409,
        "leaderboard?measure=P": 422,
        "leaderboard?release=7": 409,
    }.items():
        assert organiser.get(f"/tracks/t/results/{path}").status_code == status, path
    publish(site.ctx)
    assert "index.html" in unzipped(organiser.get("/tracks/t/publish/1/site.zip").data)
    for form, cause in (({"to": "world"}, "teams or public"), ({"to": "public", "releases_seen": 0}, "Someone else")):
        assert cause in organiser.post("/tracks/t/publish", data=form, follow_redirects=True).text
    assert releases.list_releases(site.ctx, "t")[0].public_at is None
