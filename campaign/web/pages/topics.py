"""Reading topics; and for organisers loading, writing, rewording and leaving them out."""

import re

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.errors import InputError, sample
from campaign.formats import topics as files
from campaign.services import topics, tracks
from campaign.services.permissions import Action
from campaign.services.standing import must_accept_terms
from campaign.web.access import allow, context, signed_in, standing
from campaign.web.forms import matching, paginate, refusals_shown, typed, uploaded

blueprint = Blueprint("topics", __name__, url_prefix="/tracks/<track>/topics")

_USUAL_FIELDS = ("title", "description", "narrative")


@blueprint.get("")
@allow(Action.READ_TOPICS)
def index(track: str) -> str:
    if must_accept_terms(context(), track):
        return render_template("tracks/terms_first.html", track=track)
    every = topics.list_topics(context(), track)
    found = matching(every, lambda topic: " ".join([topic.id, topic.author or "", *topic.fields.values()]))
    fields = list(dict.fromkeys(name for topic in every for name in topic.fields))
    return render_template("topics/index.html", track=track, page=paginate(found), total=len(every), fields=fields)


@blueprint.route("/upload", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def upload(track: str) -> ResponseReturnValue:
    if request.method == "POST":
        with refusals_shown():
            file = uploaded()
            records = files.read_topics(file, typed("encoding") or None)
            if "by_position" in request.form:
                records = files.ids_by_position(records)
            elif prefix := typed("prefix"):
                records = files.ids_by_pattern(records, f"^{re.escape(prefix)}(.+)", file.name)
            author, replace = typed("author") or None, "replace" in request.form
            loaded = topics.load(context(), track, records, file=file.name, author=author, replace=replace)
            flash(f"{loaded}.")
            if loaded.hidden_fields:
                flash(f"Participants will not see {sample(loaded.hidden_fields, 10)} unless you choose so.", "warn")
            return redirect(url_for(".index", track=track))
    return render_template("topics/upload.html", track=track)


@blueprint.route("/write", methods=["GET", "POST"])
@allow(Action.MANAGE_TRACK)
def write(track: str) -> ResponseReturnValue:
    """Write a new topic, or reword the one that `?id=` names; an id may hold any character."""
    topic = topics.list_topics(context(), track, request.args["id"])[0] if "id" in request.args else None
    if request.method == "POST":
        with refusals_shown():
            name = topic.id if topic else typed("id")
            topics.save(context(), track, name, _typed_fields(), author=typed("author"), new=topic is None)
            flash(f"Topic {name} is saved.")
            return redirect(url_for(".write" if "another" in request.form else ".index", track=track))
    fields = dict.fromkeys([*_USUAL_FIELDS, *standing().track.topic_fields], "")
    if topic:
        # In their stored order, so that saving without a change is no rewording.
        fields = topic.fields | {name: "" for name in fields if name not in topic.fields}
    author = topic.author if topic else signed_in().name
    return render_template("topics/write.html", track=track, topic=topic, fields=fields, author=author)


@blueprint.post("/fields")
@allow(Action.MANAGE_TRACK)
def choose_fields(track: str) -> ResponseReturnValue:
    tracks.edit(context(), track, topic_fields=request.form.getlist("fields"))
    flash("The choice of fields is saved.")
    return redirect(url_for(".index", track=track))


@blueprint.post("/leave-out")
@allow(Action.MANAGE_TRACK)
def leave_out(track: str) -> ResponseReturnValue:
    left_out = "put_back" not in request.form
    topics.set_left_out(context(), track, [typed("topic")], left_out, typed("reason"))
    flash(f"Topic {typed('topic')} is {'left out' if left_out else 'put back'}.")
    return redirect(url_for(".index", track=track))


@blueprint.post("/remove")
@allow(Action.MANAGE_TRACK)
def remove(track: str) -> ResponseReturnValue:
    topics.remove(context(), track, [typed("topic")])
    flash(f"Topic {typed('topic')} is removed.")
    return redirect(url_for(".index", track=track))


def _typed_fields() -> dict[str, str]:
    fields = {name.removeprefix("field-"): text for name, text in request.form.items() if name.startswith("field-")}
    if text := typed("other_text"):
        name = typed("other_name").lower()
        if not re.fullmatch(r"[a-z]\w{0,39}", name) or fields.get(name):
            raise InputError("The extra field needs a name of its own", "Use one word, such as `query`")
        fields[name] = text
    return fields
