"""Signing in and out."""

from flask import Blueprint

from campaign.web.access import Access, allow

blueprint = Blueprint("sign_in", __name__)


@blueprint.get("/sign-in")
@allow(Access.ANYONE)
def sign_in() -> str:
    return ""
