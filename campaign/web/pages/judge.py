"""The assessor's pages: their topics and progress, the judging page, and the list of their judgments."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, render_template, request, url_for

from campaign.services import desk, queue
from campaign.services.permissions import Action
from campaign.web.access import allow, context, signed_in, standing
from campaign.web.forms import PAGE_SIZE, Page, page_number, paginate
from campaign.web.judging.keys import grade_keys

# The query arguments that choose a page of the list, and go along when its judgments are revised.
_LIST_ARGUMENTS = ("topic", "show", "q", "page")

blueprint = Blueprint("judge", __name__, url_prefix="/tracks/<track>/judge")


@blueprint.app_template_filter()
def duration(seconds: float) -> str:
    """`45 s`, `12 min`, `3 h 5 min`."""
    if seconds < 59.5:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


@blueprint.get("")
@allow(Action.JUDGE)
def index(track: str) -> str:
    progress = desk.progress(context(), track)
    return render_template("judging/overview.html", progress=progress, page=paginate(progress.topics), setup=_setup())


@blueprint.get("/desk")
@allow(Action.JUDGE)
def judging(track: str) -> str:
    topic = request.args.get("topic") or None
    recent, _ = desk.judgments(context(), track, desk.Filter(topic))
    return _desk(trail=_pairs(recent[::-1]), topic=topic)


@blueprint.get("/judgments")
@allow(Action.JUDGE)
def judgments(track: str) -> str:
    return render_template(
        "judging/own.html",
        page=_listed(track),
        progress=desk.progress(context(), track),
        chosen=_list_arguments(),
        setup=_setup(),
    )


@blueprint.get("/judgments/revise")
@allow(Action.JUDGE)
def revise(track: str) -> str:
    """The judging page, stepping through one page of the list from the pair that was chosen there."""
    trail, first = _pairs(_listed(track).rows), tuple(request.args.get("at", "").partition(" ")[::2])
    # A revision moves a judgment to the top of the list, or out of it, so a reload may not find it there.
    if all(first) and first not in trail:
        trail.insert(0, first)
    start = trail.index(first) if first in trail else 0
    return _desk(trail=trail, start=start, back=url_for(".judgments", track=track, **_list_arguments()))


def _desk(**settings: Any) -> str:
    return render_template("judging/desk.html", keys=grade_keys(standing().track.scale), setup=_setup() | settings)


def _setup() -> dict[str, Any]:
    """What the scripts are told. `store` names the browser's storage for this person in this very track."""
    track, person = standing().track, signed_in()
    return {
        "api": url_for("api_queue.upcoming", track=track.name).removesuffix("/queue"),
        "person": {"id": person.id, "name": person.name},
        "store": f"campaign/{track.name}/{track.created_at.timestamp():.0f}/{person.id}",
        "scale": track.scale,
        "hasCollection": track.collection is not None,
    }


def _pairs(entries: Sequence[desk.Entry | queue.Item]) -> list[tuple[str, ...]]:
    return [(entry.topic, entry.document) for entry in entries]


def _list_arguments() -> dict[str, Any]:
    return {name: request.args[name] for name in _LIST_ARGUMENTS if request.args.get(name)}


def _listed(track: str) -> Page[desk.Entry] | Page[queue.Item]:
    show, topic, number = request.args.get("show"), request.args.get("topic") or None, page_number()
    if show == "skipped":
        return paginate(queue.skipped_items(context(), track, topic))
    only = desk.Filter(
        topic=topic,
        grade=next((grade for grade in standing().track.scale if str(grade) == show), None),
        cannot_judge=show == "cannot",
        noted=show == "noted",
        before_rewording=show == "reworded",
        search=request.args.get("q", ""),
    )
    entries, total = desk.judgments(context(), track, only, limit=PAGE_SIZE, offset=(number - 1) * PAGE_SIZE)
    return Page(entries, number, total)
