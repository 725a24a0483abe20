"""The front page and the health route."""

from flask import Blueprint, render_template

from campaign.services import jobs, standing, tracks
from campaign.services.accounts import registrations
from campaign.web.access import Access, allow, context

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
@allow(Access.ANYONE)
def index() -> str:
    ctx = context()
    asked = {each.track.name for each in registrations.own(ctx)}
    return render_template("home.html", tracks=tracks.list_tracks(ctx), asked=asked, jobs=jobs.running(ctx))


@blueprint.get("/health")
@allow(Access.ANYONE)
def health() -> dict[str, str]:
    standing.check_database(context())
    return {"status": "ok"}
