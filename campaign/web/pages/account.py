"""One's own password and API tokens."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.services.accounts import passwords, tokens
from campaign.web.access import Access, allow, begin_session, client_address, context
from campaign.web.forms import refusals_shown, typed
from campaign.web.pages.sign_in import chosen_password

blueprint = Blueprint("account", __name__, url_prefix="/account")


@blueprint.get("")
@allow(Access.SIGNED_IN)
def index(new_token: str | None = None) -> str:
    ctx = context()
    has_password = passwords.caller(ctx).password_hash is not None
    return render_template(
        "accounts/account.html", tokens=tokens.list_tokens(ctx), new_token=new_token, has_password=has_password
    )


@blueprint.post("/password")
@allow(Access.SIGNED_IN)
def change_password() -> ResponseReturnValue:
    with refusals_shown():
        begin_session(passwords.change(context(), request.form.get("current", ""), chosen_password(), client_address()))
        flash("Your password is changed, and your other sessions have ended.")
        return redirect(url_for(".index"))
    return index()


@blueprint.post("/tokens")
@allow(Access.SIGNED_IN)
def create_token() -> str:
    with refusals_shown():
        return index(tokens.create(context(), label=typed("label")))
    return index()


@blueprint.post("/tokens/<int:token>/revoke")
@allow(Access.SIGNED_IN)
def revoke_token(token: int) -> ResponseReturnValue:
    tokens.revoke(context(), token)
    flash("The token is revoked.")
    return redirect(url_for(".index"))
