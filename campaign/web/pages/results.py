"""The results pages, and their tables, plots and files. The query says which release, run, topic and measure."""

import mimetypes
from typing import Any

from flask import Blueprint, Response, render_template, request, url_for

from campaign.reports.results import downloads, pages
from campaign.reports.results.exhibits import Selection
from campaign.reports.results.file_names import stem
from campaign.services.permissions import Action
from campaign.services.results.leaderboard import parse_filters
from campaign.services.results.snapshots import NothingToScoreError
from campaign.services.results.views import CURRENT, Results, open_results
from campaign.web.access import allow, context
from campaign.web.forms import download

# Matplotlib's SVG is styled inline. It may do nothing else, even when it is opened by itself.
PLOT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"

blueprint = Blueprint("results", __name__, url_prefix="/tracks/<track>/results")


@blueprint.get("")
@allow(Action.VIEW_RELEASE)
def index(track: str) -> str:
    return page(track, "leaderboard")


@blueprint.get("/<page>")
@allow(Action.VIEW_RELEASE)
def page(track: str, page: str) -> str:
    try:
        results = _opened(track)
    except NothingToScoreError as error:
        return render_template("no_results.html", error=error)
    template, shown = pages.page(results, page, _selection(), _links(results), live=True)
    return render_template(template, **shown)


@blueprint.get("/files/<name>")
@allow(Action.VIEW_RELEASE)
def file(track: str, name: str) -> Response:
    results, chosen = _opened(track), _selection()
    content, (kind, _, ending) = downloads.file(results, name, chosen), name.rpartition(".")
    edition = f"release{results.release.number}" if results.release else "preview"
    about = [each for each in (*chosen.runs[:2], chosen.topic, chosen.team, chosen.measure) if each]
    saved_as = "-".join([track, edition, kind, *map(stem, about)])
    response = download(content, f"{saved_as}.{ending}", mimetypes.types_map.get(f".{ending}", "text/plain"))
    if ending == "svg":
        response.headers["Content-Security-Policy"] = PLOT_POLICY
    return response


def _opened(track: str) -> Results:
    return open_results(context(), track, request.args.get("release") or None)


def _selection() -> Selection:
    """The number of trials and the seed are the release's, so a visitor cannot order long work."""
    query = request.args
    return Selection(
        measure=next(filter(None, map(str.strip, query.getlist("measure"))), None),
        runs=list(filter(None, query.getlist("run"))),
        top=query.get("top", type=int),
        topic=query.get("topic"),
        test=query.get("test", "t"),
        where=parse_filters(query.getlist("where")),
        since=query.get("since", type=int),
        team=query.get("team"),
    )


def _links(results: Results) -> pages.Link:
    """Each address names its release, so that a copied one keeps its meaning after a correction."""
    shown = results.release.number if results.release else CURRENT

    def link(name: str, **about: Any) -> str:
        if name.startswith("assets/"):
            return url_for("static", filename=name.removeprefix("assets/"))
        query = {key: value for key, value in {"release": shown, **about}.items() if value}
        if "." in name:
            return url_for("results.file", track=results.facts.track, name=name, **query)
        return url_for("results.page", track=results.facts.track, page=name, **query)

    return link
