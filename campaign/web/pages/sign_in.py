"""The ways in: a password, a secret link, or open registration."""

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from campaign.db.models.credentials import LinkKind
from campaign.errors import InputError
from campaign.services.accounts import passwords, redeeming, registrations, sessions
from campaign.web.access import Access, allow, begin_session, client_address, context, person
from campaign.web.forms import local_path, refusals_shown, typed

blueprint = Blueprint("sign_in", __name__)

_WELCOME = {
    LinkKind.SETUP: "You are the administrator. Create a track to begin.",
    LinkKind.INVITATION: "Welcome. You have joined the track.",
    LinkKind.JOIN: "Welcome. You have joined the team.",
    LinkKind.PASSWORD: "Your password is set.",
}


def chosen_password() -> str:
    """The new password of a form that asks for it twice."""
    if request.form.get("password", "") != request.form.get("again", ""):
        raise InputError("The two passwords differ", "Type the same one in both boxes")
    return request.form.get("password", "")


@blueprint.route("/sign-in", methods=["GET", "POST"])
@allow(Access.ANYONE)
def sign_in() -> ResponseReturnValue:
    if request.method == "POST":
        with refusals_shown():
            _switch_to(passwords.sign_in(context(), typed("name"), request.form.get("password", ""), client_address()))
            return redirect(local_path(request.args.get("next")) or url_for("home.index"))
    return render_template("accounts/sign_in.html")


@blueprint.post("/sign-out")
@allow(Access.ANYONE)
def sign_out() -> ResponseReturnValue:
    _end_session()
    return redirect(local_path(request.form.get("next")) or url_for("home.index"))


@blueprint.route("/link/<secret>", methods=["GET", "POST"])
@allow(Access.ANYONE)
def link(secret: str) -> ResponseReturnValue:
    offer = redeeming.describe(context(), secret)
    if request.method == "POST":
        with refusals_shown():
            _switch_to(
                redeeming.redeem(context(), secret, name=typed("name"), password=chosen_password(), team=typed("team"))
            )
            if offer.kind in _WELCOME:
                flash(_WELCOME[offer.kind])
            track = offer.track if offer.role else None
            return redirect(url_for("tracks.overview", track=track.name) if track else url_for("home.index"))
    return render_template("accounts/link.html", link=offer)


@blueprint.route("/register/<track>", methods=["GET", "POST"])
@allow(Access.ANYONE)
def register(track: str) -> ResponseReturnValue:
    found = registrations.open_track(context(), track)
    if request.method == "POST":
        with refusals_shown():
            account = {"name": typed("name"), "password": chosen_password(), "address": client_address()}
            _switch_to(registrations.register(context(), track, typed("team"), note=typed("note"), **account))
            flash("Your request is in. The track will open here once an organiser approves it.")
            return redirect(url_for("home.index"))
    return render_template("accounts/register.html", track=found)


def _switch_to(secret: str | None) -> None:
    if secret:
        _end_session()
        begin_session(secret)


def _end_session() -> None:
    if person():
        sessions.end(context(), session["secret"])
    session.clear()
