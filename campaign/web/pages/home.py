"""The front page and the health route."""

from flask import Blueprint, render_template

from campaign.services import jobs, standing
from campaign.web.access import Access, allow, context

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
@allow(Access.ANYONE)
def index() -> str:
    ctx = context()
    return render_template("home.html", standings=standing.everywhere(ctx), jobs=jobs.running(ctx))


@blueprint.get("/health")
@allow(Access.ANYONE)
def health() -> dict[str, str]:
    standing.check_database(context())
    return {"status": "ok"}
