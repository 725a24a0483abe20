"""What belongs to no track: everyone's accounts, the collections, and the installation's journal."""

import tempfile
from pathlib import Path

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from campaign.errors import InputError, counted
from campaign.progress import Progress
from campaign.services import collections as collection_services
from campaign.services.accounts import links
from campaign.services.accounts import people as accounts
from campaign.services.context import Context
from campaign.services.names import checked_slug
from campaign.web.access import Access, allow, context, installation
from campaign.web.forms import file_name, matching, paginate, refusals_shown, sent_files, typed
from campaign.web.pages.jobs import start_job
from campaign.web.pages.tracks import journal_page
from campaign.web.security import public_root

blueprint = Blueprint("admin", __name__, url_prefix="/admin")


@blueprint.get("/people")
@allow(Access.ADMINISTRATOR)
def people(new_link: str | None = None) -> str:
    found = matching(accounts.everyone(context()), lambda each: " ".join([each[0].name, *each[1]]))
    return render_template("admin/people.html", page=paginate(found), new_link=new_link)


@blueprint.post("/people/password-links")
@allow(Access.ADMINISTRATOR)
def password_link() -> str:
    return people(links.address(public_root(), links.password_link(context(), typed("name"))))


@blueprint.post("/people/administrators")
@allow(Access.ADMINISTRATOR)
def set_administrator() -> ResponseReturnValue:
    is_admin = typed("is_admin") == "yes"
    accounts.set_administrator(context(), typed("name"), is_admin)
    flash(f"{typed('name')} is {'now' if is_admin else 'no longer'} an administrator.")
    return redirect(url_for(".people"))


@blueprint.get("/journal")
@allow(Access.ADMINISTRATOR)
def journal() -> str:
    return render_template("admin/journal.html", page=journal_page(None))


@blueprint.route("/collections", methods=["GET", "POST"])
@allow(Access.ADMINISTRATOR)
def collections() -> ResponseReturnValue:
    if request.method == "POST":
        with refusals_shown():
            return _load(checked_slug(typed("name"), "collection's name"))
    listed, limit = collection_services.list_collections(context()), installation().settings.max_upload_mb
    return render_template("admin/collections.html", collections=listed, limit=limit)


@blueprint.post("/collections/discard")
@allow(Access.ADMINISTRATOR)
def discard_load() -> ResponseReturnValue:
    name = typed("name")

    def discard(ctx: Context, progress: Progress) -> str:
        discarded = collection_services.abandon(ctx, name, progress)
        return "The load was discarded." if discarded else "Its ids were partly in use, so the load was finished."

    return start_job("Discarding an unfinished load", discard, then=url_for(".collections"))


def _load(name: str) -> ResponseReturnValue:
    options = collection_services.LoadOptions(
        encoding=typed("encoding") or None,
        ids_only="ids_only" in request.form,
        partial="partial" in request.form or None,
        skip_broken="skip_broken" in request.form,
    )
    files = {file_name(file): file for file in sent_files()}
    if len(files) < len(sent_files()):
        raise InputError("Two of the files have the same name", "Rename one")
    # The request's own copies vanish when it ends. This folder goes when the task does, however it ends.
    folder = tempfile.TemporaryDirectory(prefix="campaign-")
    paths = [Path(folder.name, each) for each in files]
    for path, file in zip(paths, files.values(), strict=True):
        file.save(path)

    def load(ctx: Context, progress: Progress) -> str:
        with folder:
            try:
                loaded = collection_services.load(ctx, name, paths, options, progress)
            except InputError as error:
                named = (
                    each._replace(file=each.file and each.file.replace(f"{folder.name}/", ""))
                    for each in error.problems
                )
                raise InputError.of(named) from error
        skipped = f", and skipped {counted(loaded.broken, 'broken record')}" if loaded.broken else ""
        return f"Added {counted(loaded.added, 'document')}{skipped}. The collection {name} has {loaded.total:,}."

    return start_job(f"Loading {name}", load, then=url_for(".collections"))
