"""Stored runs: the organiser's list, each run's receipt, and changes to them."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.services import runs
from campaign.services.permissions import Action
from campaign.services.standing import why_closed
from campaign.web.access import allow, context, standing
from campaign.web.api.runs import versions_of
from campaign.web.forms import matching, paginate, typed

blueprint = Blueprint("runs", __name__, url_prefix="/tracks/<track>/runs")


@blueprint.get("")
@allow(Action.VIEW_ALL_RUNS)
def index(track: str) -> str:
    every = runs.list_runs(context(), track, history="history" in request.args)
    found = matching(every, lambda run: " ".join([run.tag, run.team, *map(str, run.answers.values())]))
    return render_template("runs/index.html", track=track, page=paginate(found), total=len(every))


@blueprint.get("/<tag>")
@allow(Action.VIEW_TEAM)
def receipt(track: str, tag: str) -> str:
    return render_template(
        "runs/receipt.html", track=standing().track, versions=versions_of(track, tag), changeable=is_changeable(track)
    )


@blueprint.post("/<tag>/withdraw")
@allow(Action.SUBMIT_RUN)
def withdraw(track: str, tag: str) -> ResponseReturnValue:
    runs.withdraw(context(), track, tag)
    return redirect(url_for(".receipt", track=track, tag=tag))


@blueprint.post("/<tag>/move")
@allow(Action.SUBMIT_RUN)
def move(track: str, tag: str) -> ResponseReturnValue:
    """Move a run one place up or down in its team's order for pooling."""
    team = versions_of(track, tag)[0].team
    order = [run.tag for run in runs.list_runs(context(), track) if run.team == team]
    place = order.index(tag) if tag in order else 0
    order = [each for each in order if each != tag]
    order.insert(max(0, place + (-1 if typed("direction") == "up" else 1)), tag)
    runs.reorder(context(), track, order)
    flash(f"{tag} is now number {order.index(tag) + 1} in the order for pooling.")
    return redirect(url_for("teams.show", track=track, team=team))


@blueprint.post("/<tag>/official")
@allow(Action.MANAGE_TRACK)
def set_official(track: str, tag: str) -> ResponseReturnValue:
    runs.set_official(context(), track, tag, typed("official") == "yes")
    return redirect(url_for(".receipt", track=track, tag=tag))


def is_changeable(track: str) -> bool:
    if not standing().may(Action.SUBMIT_RUN):
        return False
    return standing().may(Action.MANAGE_TRACK) or not why_closed(context(), track)
