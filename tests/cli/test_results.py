import json

import pytest

from campaign.reports.results.exhibits import PLOTS, REUSABILITY_PLOTS
from campaign.services import collections
from campaign.services.context import Context
from tests.judging import take_in
from tests.results import judged_track, skip_pdfs, unzipped


@pytest.fixture
def ctx(cli, sqlite_url, monkeypatch, tmp_path):
    monkeypatch.setenv("CAMPAIGN_DATABASE_URL", sqlite_url)
    context = Context.operator(sqlite_url)
    (tmp_path / "documents.tsv").write_text("".join(f"{name}\twords\n" for name in "abcdxyz"))
    collections.load(context, "c", [tmp_path / "documents.tsv"])
    judged_track(context, collection="c")
    yield context
    context.database.close()


def data(cli, *arguments):
    return json.loads(cli(*arguments, "--format", "json").stdout)


def test_tables_of_the_current_grades(cli, ctx):
    assert [row["run"] for row in data(cli, "leaderboard", "t", "--where", "team=team-b")] == ["beta", "gamma"]
    assert r"\toprule" in cli("leaderboard", "t", "--format", "latex").stdout
    assert data(cli, "report", "t", "beta")[0] == {"measure": "map", "value": 2 / 3, "median": 2 / 3}
    assert [row["score"] for row in data(cli, "report", "t", "beta", "-q")] == [0.5, 0.5, 1]
    assert [row["best"] for row in data(cli, "report", "t", "-m", "P_5")] == [0.4, 0.2, 0.2]
    assert [row["map"] for row in data(cli, "report", "t", "--topic", "1")] == [1, 0.5, 0.25]
    ranking = data(cli, "report", "t", "gamma", "--topic", "1")
    assert [(row["document"], row["recall"], row["fallout"]) for row in ranking[:2]] == [("x", 0, 0.2), ("a", 0.5, 0.2)]
    assert "Nothing here blocks" in cli("readiness", "t").stderr


def test_compare(cli, ctx):
    pairs = data(cli, "compare", "t", "-m", "map")
    assert [(pair["run_a"], pair["run_b"]) for pair in pairs] == [
        ("alpha", "beta"),
        ("alpha", "gamma"),
        ("beta", "gamma"),
    ]
    [pair] = data(cli, "compare", "t", "beta", "alpha", "-m", "AP", "--test", "randomisation")
    assert (pair["difference"], pair["wins"], pair["ties"], pair["losses"]) == pytest.approx((-1 / 3, 0, 1, 2))
    assert pair["p"] == pytest.approx(0.5, abs=0.02)
    assert [row["difference"] for row in data(cli, "compare", "t", "alpha", "beta", "-m", "Rprec", "-q")] == [0.5, 1, 0]
    assert "60 trials or more" in cli("compare", "t", "--test", "randomisation", "--trials", 20).stderr


def test_bad_requests_name_their_cause(cli, ctx):
    for arguments, cause in {
        "compare t alpha": "two runs",
        "compare t alpha alpha": "named twice",
        "compare t alpha omega": "no run 'omega'",
        "compare t --test wilcoxon": "no test",
        "compare t -q": "exactly two",
        "reusability t --seed -1": "from 0 up",
        "leaderboard t --where kind": "kind=automatic",
        "leaderboard t --release 1": "no release yet",
        "report t alpha --topic 9": "no topic",
        "plot t pie -o a.svg": "no plot",
        "plot t leaderboard -o a.doc": "svg, pdf",
        "plot t leaderboard --where team=none -o a.svg": "no run to plot",
        "plot t roc alpha -o a.svg": "one topic",
        "release diff t": "no release yet",
    }.items():
        assert cause in cli(*arguments.split(), code=1).stderr, arguments


def test_every_plot_is_drawn(cli, ctx, tmp_path, monkeypatch):
    skip_pdfs(monkeypatch)
    take_in(ctx, "assessor-2", {"1": "a=0 x=1"})
    for name in PLOTS.keys() - REUSABILITY_PLOTS.values():
        runs = ["gamma", "beta"] if name in ("differences", "pairs", "curves") else ["gamma"]
        # Gamma did not answer this topic.
        cli("plot", "t", name, *runs, "--topic", "3", "-o", "plot.svg")
        assert b"<text" in (tmp_path / "plot.svg").read_bytes()
    printed = cli("reusability", "t", "--plots", "figures").stdout
    assert printed.count("?") == 5
    for name in REUSABILITY_PLOTS.values():
        assert b"<text" in (tmp_path / "figures" / f"{name}.svg").read_bytes()
        assert (tmp_path / "figures" / f"{name}.pdf").exists()


def test_publishing_correcting_and_exporting(cli, ctx, tmp_path, monkeypatch):
    skip_pdfs(monkeypatch)
    assert "teams only" in cli("publish", "t").stderr
    take_in(ctx, "assessor-1", {"2": "c=0"})
    assert "1 judgment" in cli("release", "diff", "t", 1, "current").stderr
    assert "Changed since release 1" in cli("publish", "t", "--to", "Public", "--note", "A slip").stderr
    assert [(each["number"], each["note"]) for each in data(cli, "release", "list", "t")] == [(1, ""), (2, "A slip")]
    assert data(cli, "release", "diff", "t")["judgments"] == [{"topic": "2", "document": "c", "before": 1, "after": 0}]
    assert "JUDGMENTS" in cli("release", "diff", "t").stdout
    assert "2 0 c 1" in cli("release", "export", "t", "qrels.txt", "--release", 1).stdout
    assert data(cli, "leaderboard", "t", "--release", 1)[0]["map"] == 1
    cli("release", "zip", "t", "team-b", "b.zip")
    files = unzipped((tmp_path / "b.zip").read_bytes())
    assert [name for name in files if name.startswith("runs/")] == ["runs/beta.txt", "runs/gamma.txt"]
    assert b"alpha," not in files["scores.csv"]
    cli("release", "site", "t", "site", "--release", 1)
    assert not (tmp_path / "site" / "leaderboard.html").exists()
