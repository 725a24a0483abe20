"""Long work: starting it from a view, and the page that follows it."""

from dataclasses import replace

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from campaign.db.models.jobs import JobState
from campaign.errors import Problem
from campaign.services import jobs
from campaign.web.access import Access, allow, context, installation
from campaign.web.forms import referring_page

# Work that ends within this time never shows a progress page.
WAIT_SECONDS = 1.5

blueprint = Blueprint("jobs", __name__)


def start_job(title: str, task: jobs.Task, then: str) -> ResponseReturnValue:
    """Run `task(ctx, progress)` in the background and show its progress; on success go to `then` with its message.

    The task outlives the request, so it must not touch `request`, `g` or an uploaded stream.
    """
    ctx = replace(context(), clock=installation().visitor.clock)
    origin = referring_page() or then
    return redirect(url_for("jobs.show", job=jobs.start(ctx, title, task, then, origin, WAIT_SECONDS)), 303)


@blueprint.get("/jobs/<int:job>")
@allow(Access.SIGNED_IN)
def show(job: int) -> ResponseReturnValue:
    found = jobs.get(context(), job)
    if found.state is JobState.DONE:
        flash(found.message)
        return redirect(found.next_page)
    return render_template("job.html", job=found, problems=[Problem(*each) for each in found.problems])
