"""A small judged track whose scores can be worked out by hand."""

import io
import zipfile

from campaign.db.models.tracks import Role
from campaign.reports.plots.style import Plot
from campaign.reports.results.exhibits import records
from campaign.services import members, pools
from campaign.services.results import leaderboard, releases
from campaign.services.results.views import open_results
from tests.factories import make_track
from tests.judging import take_in

GRADES = {"1": "a=2 b=1 x=0 y=0", "2": "c=1 x=0 y=0", "3": "d=1 x=0 y=0"}
# Average precision by topic: alpha 1, 1, 1; beta 1/2, 1/2, 1; gamma 1/4, 1/3, 0.
RUNS = {
    "team-a/alpha": {"1": "a b x", "2": "c x y", "3": "d x y"},
    "team-b/beta": {"1": "a x y", "2": "x c y", "3": "d y x"},
    "team-b/gamma": {"1": "x a y", "2": "x y c"},
}


def judged_track(ctx, runs=RUNS, grades=GRADES, **settings):
    make_track(ctx, topic_ids=list(grades), runs=runs, phase="closed", **{"grades": [0, 1, 2]} | settings)
    pools.build(ctx, "t", 10)
    take_in(ctx, "assessor-1", grades)


def publish(ctx, to=None, **options):
    return releases.publish(ctx, "t", releases.Request(to, **options))


def joined(ctx, name, role, team=None):
    """The context of someone new who holds this role."""
    return ctx.as_user(members.add_user(ctx, name, track="t", role=Role(role), team=team).user_id)


def board(ctx, release=None, **options):
    """The leaderboard's rows by tag, in its order."""
    found = leaderboard.leaderboard(open_results(ctx, "t", release), **options)
    return {row["run"]: row for row in records(found.columns(details=True))}


def skip_pdfs(monkeypatch):
    """Embedding fonts takes most of a small site's time, and no test of a site reads its PDFs."""
    render = Plot.render
    monkeypatch.setattr(Plot, "render", lambda plot, kind="svg": b"" if kind == "pdf" else render(plot, kind))


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}
