"""The caller and their jobs."""

from flask_wtf.csrf import generate_csrf
from pydantic import BaseModel, ConfigDict, Field

from campaign.db.models.jobs import JobState
from campaign.services import jobs
from campaign.web.access import Access, allow, context, has_token, signed_in
from campaign.web.api import api_blueprint

blueprint = api_blueprint("account")


class Caller(BaseModel):
    name: str
    is_admin: bool
    csrf_token: str | None = Field(description="For a browser's session, to send as `X-CSRFToken`")


class JobProgress(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    title: str
    state: JobState
    message: str
    done: int
    total: int | None


@blueprint.get("/me")
@allow(Access.SIGNED_IN)
@blueprint.output(Caller)
def me() -> Caller:
    """Who the token or session belongs to."""
    caller = signed_in()
    return Caller(name=caller.name, is_admin=caller.is_admin, csrf_token=None if has_token() else generate_csrf())


@blueprint.get("/jobs/<int:job>")
@allow(Access.SIGNED_IN)
@blueprint.output(JobProgress)
def job(job: int) -> JobProgress:
    """How far long work that the caller began has come."""
    return JobProgress.model_validate(jobs.get(context(), job))
