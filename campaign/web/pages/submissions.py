"""The page on which a run is dropped, checked and submitted."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.services import runs, submissions, teams
from campaign.services.permissions import Action
from campaign.services.standing import must_accept_terms, why_closed
from campaign.web.access import allow, context, standing
from campaign.web.forms import refusals_shown, typed, uploads

blueprint = Blueprint("submissions", __name__, url_prefix="/tracks/<track>/submit")


@blueprint.get("")
@allow(Action.CHECK_RUN)
def form(track: str, reports: list[submissions.Report] | None = None) -> str:
    ctx = context()
    if must_accept_terms(ctx, track):
        return render_template("tracks/terms_first.html", track=track)
    visible = teams.list_teams(ctx, track)
    replaced = runs.list_runs(ctx, track, tag=request.args["replace"]) if "replace" in request.args else []
    return render_template(
        "runs/submit.html",
        track=standing().track,
        teams=visible,
        team=next((team for team in visible if team.id == standing().team_id), None),
        closed=why_closed(ctx, track),
        replaced=replaced[0] if replaced else None,
        reports=reports or [],
    )


@blueprint.post("/check")
@allow(Action.CHECK_RUN)
def check(track: str) -> str:
    with refusals_shown():
        return form(track, submissions.check(context(), track, _sent()))
    return form(track)


@blueprint.post("")
@allow(Action.SUBMIT_RUN)
def submit(track: str) -> ResponseReturnValue:
    with refusals_shown():
        ticked = request.form.keys()
        how = submissions.Terms("replace" in ticked, "late" in ticked, False if "unofficial" in ticked else None)
        done = submissions.submit(context(), track, _sent(), how)
        if len(done.receipts) == 1:
            return redirect(url_for("runs.receipt", track=track, tag=done.receipts[0].tag), 303)
        # Not a flash, which the upload's script would use up in following the redirect.
        return redirect(url_for("teams.show", track=track, team=done.receipts[0].team, accepted="yes"), 303)
    return form(track)


def _sent() -> list[submissions.Submission]:
    answers = {each["key"]: request.form.getlist(f"answer-{each['key']}") for each in standing().track.questions}
    encoding = typed("encoding") or None
    return [submissions.Submission(file, typed("team"), typed("tag"), answers, encoding) for file in uploads()]
