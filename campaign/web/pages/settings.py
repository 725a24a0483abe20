"""A track's settings: a form for each group, the TOML file, and cloning."""

import re
from collections.abc import Iterator
from typing import Any
from zoneinfo import available_timezones

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.services import deadlines, track_settings, tracks
from campaign.services.context import Context
from campaign.services.permissions import Action
from campaign.services.standing import usable_collections
from campaign.web.access import allow, context
from campaign.web.forms import download, refusals_shown, typed, uploaded
from campaign.web.pages.jobs import start_job

blueprint = Blueprint("settings", __name__, url_prefix="/tracks/<track>/settings")


@blueprint.route("", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def edit(track: str) -> ResponseReturnValue:
    changes = _typed("title", "collection", "guidelines", "data_agreement") | _ticked("open_registration")
    return _form(track, "general", changes, collections=usable_collections(context()))


@blueprint.route("/runs", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def runs(track: str) -> ResponseReturnValue:
    changes = _typed("deadline", "timezone", "max_runs", "max_depth", "pool_depth") | _ticked("public_runs")
    return _form(track, "runs", changes, zones=[deadlines.ANYWHERE_ON_EARTH, *sorted(available_timezones())])


@blueprint.route("/questions", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def questions(track: str) -> ResponseReturnValue:
    given = list(_typed_questions())
    return _form(track, "questions", {"questions": given}, typed_questions=given)


@blueprint.route("/scoring", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def scoring(track: str) -> ResponseReturnValue:
    return _form(track, "scoring", _typed("grades", "relevant_from", "grade_rule", "measures", "trec_eval"))


@blueprint.route("/file", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def file(track: str) -> ResponseReturnValue:
    if request.method == "POST":
        with refusals_shown():
            return _save(track, track_settings.from_toml(uploaded()))
    return render_template("tracks/settings_file.html", track=track)


@blueprint.get("/track.toml")
@allow(Action.MANAGE_TRACK)
def export(track: str) -> Response:
    return download(track_settings.to_toml(tracks.settings(context(), track)), f"{track}.toml")


@blueprint.post("/clone")
@allow(Action.MANAGE_TRACK)
def clone(track: str) -> ResponseReturnValue:
    with refusals_shown():
        tracks.clone(context(), track, typed("name"), topics="topics" in request.form)
        flash(f"This is a new draft with the settings of {track}. It has no deadline yet.")
        return redirect(url_for("tracks.overview", track=typed("name")))
    return render_template("tracks/settings_file.html", track=track)


def _form(track: str, group: str, changes: dict[str, Any], **shown: Any) -> ResponseReturnValue:
    if request.method == "POST":
        with refusals_shown():
            return _save(track, changes)
    return render_template(f"tracks/settings_{group}.html", track=track, now=tracks.settings(context(), track), **shown)


def _save(track: str, changes: dict[str, Any]) -> ResponseReturnValue:
    def edit_track(ctx: Context, _progress: object = None) -> str:
        return "The settings are saved." if tracks.edit(ctx, track, **changes) else "Nothing has changed."

    before = tracks.settings(context(), track)
    if str(changes.get("trec_eval", before["trec_eval"])) != str(before["trec_eval"]):
        return start_job("Ranking the runs again", edit_track, then=request.path)
    flash(edit_track(context()))
    return redirect(request.path)


def _typed(*names: str) -> dict[str, Any]:
    return {name: typed(name) for name in names if name in request.form}


def _ticked(name: str) -> dict[str, Any]:
    return {name: name in request.form}


def _typed_questions() -> Iterator[dict[str, Any]]:
    """The form's rows that have a question. A new one takes its key from its wording."""
    for row in request.form.getlist("row"):
        if label := typed(f"label-{row}"):
            key = "_".join(re.findall(r"[a-z][a-z0-9]*", label.lower())[:4])[:40] or f"question_{row}"
            yield {
                "key": typed(f"key-{row}") or key,
                "label": label,
                "choices": [choice.strip() for choice in typed(f"choices-{row}").splitlines() if choice.strip()],
                "multiple": f"multiple-{row}" in request.form,
                "required": f"required-{row}" in request.form,
            }
