"""A track's people: invitations, requests to take part, roles and password links."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.services import members, teams
from campaign.services.accounts import links, people, registrations
from campaign.services.permissions import Action
from campaign.web.access import allow, context, signed_in, standing
from campaign.web.forms import chosen_role, matching, paginate, refusals_shown, typed
from campaign.web.security import public_root

blueprint = Blueprint("people", __name__, url_prefix="/tracks/<track>/people")


@blueprint.get("")
@allow(Action.MANAGE_TRACK)
def index(track: str, secret: str | None = None, purpose: str = "") -> str:
    ctx = context()
    found = matching(
        members.list_members(ctx, track), lambda each: f"{each.user.name} {each.role} {each.team and each.team.name}"
    )
    return render_template(
        "people/index.html",
        track=standing().track,
        page=paginate(found),
        named_only=people.named_only(ctx, track),
        requests=registrations.pending(ctx, track),
        links=links.outstanding(ctx, track),
        teams=teams.list_teams(ctx, track),
        new_link=secret and links.address(public_root(), secret),
        purpose=purpose,
    )


@blueprint.post("/invitations")
@allow(Action.MANAGE_TRACK)
def invite(track: str) -> str:
    with refusals_shown():
        secret = links.invite(context(), track, chosen_role(), typed("team") or None, typed("note"))
        return index(track, secret, f"An invitation for one {chosen_role()}")
    return index(track)


@blueprint.post("/password-links")
@allow(Action.MANAGE_TRACK)
def password_link(track: str) -> str:
    secret = links.password_link(context(), typed("name"), track, chosen_role() if typed("role") else None)
    return index(track, secret, f"A link with which {typed('name')} chooses a password")


@blueprint.post("/links/<int:link>/revoke")
@allow(Action.VIEW_TEAM)
def revoke_link(track: str, link: int) -> ResponseReturnValue:
    links.revoke(context(), track, link)
    flash("The link no longer works.")
    return redirect(url_for(".index" if standing().may(Action.MANAGE_TRACK) else "teams.mine", track=track))


@blueprint.post("/requests")
@allow(Action.MANAGE_TRACK)
def decide(track: str) -> ResponseReturnValue:
    with refusals_shown():
        approve = "approve" in request.form
        registrations.decide(context(), track, typed("name"), approve=approve, team=typed("team_name") or None)
        flash(f"The request of {typed('name')} is {'approved' if approve else 'declined'}.")
        return redirect(url_for(".index", track=track))
    return index(track)


@blueprint.post("/own-role")
@allow(Action.MANAGE_TRACK)
def take_role(track: str) -> ResponseReturnValue:
    """Organisers judge and submit baselines too. Anyone else gets a role only by accepting an invitation."""
    with refusals_shown():
        members.add_user(context(), signed_in().name, track=track, role=chosen_role(), team=typed("team") or None)
        flash(f"You now hold the role of {chosen_role()} in this track.")
        return redirect(url_for(".index", track=track))
    return index(track)


@blueprint.post("/removals")
@allow(Action.MANAGE_TRACK)
def remove_role(track: str) -> ResponseReturnValue:
    members.remove_role(context(), track, typed("name"), chosen_role())
    flash(f"{typed('name')} is no longer {chosen_role()}.")
    return redirect(url_for("home.index") if typed("name") == signed_in().name else url_for(".index", track=track))
