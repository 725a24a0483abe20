"""Teams: the organiser's list, and a team's own page with its runs, members and join link."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.db.models.credentials import LinkKind
from campaign.errors import NotFoundError
from campaign.services import runs, teams
from campaign.services.accounts import links
from campaign.services.names import name_key
from campaign.services.permissions import Action
from campaign.web.access import allow, context, standing
from campaign.web.api.tracks import own_team
from campaign.web.forms import matching, paginate, refusals_shown, typed
from campaign.web.pages.runs import is_changeable
from campaign.web.security import public_root

blueprint = Blueprint("teams", __name__, url_prefix="/tracks/<track>")


@blueprint.route("/teams", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def index(track: str) -> ResponseReturnValue:
    if request.method == "POST":
        with refusals_shown():
            team = teams.add_team(context(), track, typed("name"))
            flash("The team is created. Its join link lets its members in.")
            return redirect(url_for(".show", track=track, team=team.name))
    every = teams.list_teams(context(), track)
    found = matching(every, lambda team: " ".join([team.name, *team.members]))
    return render_template("people/teams.html", track=track, page=paginate(found), total=len(every))


@blueprint.get("/team")
@allow(Action.VIEW_TEAM)
def mine(track: str) -> ResponseReturnValue:
    team = own_team(track)
    return show(track, team.name) if team else redirect(url_for(".index", track=track))


@blueprint.get("/teams/<team>")
@allow(Action.VIEW_TEAM)
def show(track: str, team: str, new_link: str | None = None) -> str:
    ctx = context()
    found = next((each for each in teams.list_teams(ctx, track) if name_key(each.name) == name_key(team)), None)
    if found is None:
        raise NotFoundError(f"There is no team named {team!r} in {track}", "Check the spelling")
    joins = (link for link in links.outstanding(ctx, track) if link.kind is LinkKind.JOIN and link.team_id == found.id)
    return render_template(
        "people/team.html",
        track=standing().track,
        team=found,
        runs=[run for run in runs.list_runs(ctx, track, history=True) if run.team == found.name],
        changeable=is_changeable(track),
        join_link=next(joins, None),
        new_link=new_link,
    )


@blueprint.post("/teams/<team>/join-link")
@allow(Action.VIEW_TEAM)
def make_join_link(track: str, team: str) -> str:
    return show(track, team, links.address(public_root(), links.join_link(context(), track, team)))


@blueprint.post("/teams/<team>/extension")
@allow(Action.MANAGE_TRACK)
def extend(track: str, team: str) -> ResponseReturnValue:
    with refusals_shown():
        flash(f"{teams.extend(context(), track, team, typed('until') or None)}.")
        return redirect(url_for(".show", track=track, team=team))
    return show(track, team)
