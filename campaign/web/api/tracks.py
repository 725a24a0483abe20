"""Tracks as a participant meets them: their rules, topics, data agreement and the caller's team."""

from datetime import datetime
from typing import Literal

from apiflask import FileSchema
from flask import Response
from pydantic import BaseModel, ConfigDict, Field

from campaign.db.models.tracks import Phase, Role
from campaign.errors import NotFoundError
from campaign.services import teams, terms, topics, tracks
from campaign.services.accounts import links
from campaign.services.permissions import Action
from campaign.services.standing import must_accept_terms
from campaign.web.access import Access, allow, context, standing
from campaign.web.api import api_blueprint
from campaign.web.forms import download
from campaign.web.security import public_root

blueprint = api_blueprint("tracks")


class _Model(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class TrackSummary(_Model):
    name: str
    title: str
    phase: Phase
    deadline: datetime | None
    timezone: str
    roles: list[Role]


class Question(_Model):
    key: str
    label: str
    choices: list[str]
    multiple: bool
    required: bool


class TrackRules(TrackSummary):
    guidelines: str | None = Field(description="Markdown; null until the track opens")
    data_agreement: str
    data_agreement_sha256: str
    must_accept: bool = Field(description="Whether the caller has yet to accept the data agreement")
    collection: str | None
    measures: list[str]
    questions: list[Question]
    max_depth: int
    max_runs: int | None
    pool_depth: int
    public_runs: bool


class Acceptance(BaseModel):
    sha256: str = Field(description="The track's `data_agreement_sha256`")


class Topic(_Model):
    id: str
    fields: dict[str, str]


class TopicFormat(BaseModel):
    format: Literal["trec", "tsv", "jsonl"] = "trec"
    for_participants: bool = Field(False, description="Only the fields that participants see before a release")


class Team(_Model):
    name: str
    members: list[str]
    runs: int
    deadline: datetime | None = Field(description="With any extension")


class JoinLink(BaseModel):
    url: str


@blueprint.get("/tracks")
@allow(Access.ANYONE)
@blueprint.output(list[TrackSummary])  # type: ignore[arg-type]
def index() -> list[tracks.Listed]:
    """List the tracks that the caller may see or ask to join."""
    return tracks.list_tracks(context())


@blueprint.get("/tracks/<track>")
@allow(Action.VIEW_TRACK)
@blueprint.output(TrackRules)
def rules(track: str) -> dict[str, object]:
    """A track's guidelines, limits and questions."""
    found = standing().track
    derived = {
        "roles": sorted(standing().roles),
        "guidelines": standing().guidelines,
        "collection": found.collection and found.collection.name,
        "data_agreement_sha256": terms.digest(found.data_agreement),
        "must_accept": must_accept_terms(context(), track),
    }
    return {name: derived[name] if name in derived else getattr(found, name) for name in TrackRules.model_fields}


@blueprint.post("/tracks/<track>/acceptance")
@allow(Action.VIEW_TEAM)
@blueprint.input(Acceptance, arg_name="accepted")
@blueprint.doc(responses={204: "The acceptance is on record"})
def accept(track: str, accepted: Acceptance) -> Response:
    """Accept the data agreement."""
    terms.accept(context(), track, accepted.sha256)
    return Response(status=204)


@blueprint.get("/tracks/<track>/topics")
@allow(Action.READ_TOPICS)
@blueprint.output(list[Topic])  # type: ignore[arg-type]
def list_topics(track: str) -> list[topics.TopicView]:
    """The topics, with the fields that the caller may see."""
    return topics.list_topics(context(), track)


@blueprint.get("/tracks/<track>/topics/file")
@allow(Action.READ_TOPICS)
@blueprint.input(TopicFormat, "query", "asked")
@blueprint.output(FileSchema(), content_type="text/plain")
def topic_file(track: str, asked: TopicFormat) -> Response:
    """The topics as a file."""
    suffix = "txt" if asked.format == "trec" else asked.format
    text = topics.export(context(), track, asked.format, as_participant=asked.for_participants)
    return download(text, f"{track}-topics.{suffix}")


@blueprint.get("/tracks/<track>/team")
@allow(Action.VIEW_TEAM)
@blueprint.output(Team)
def team(track: str) -> teams.TeamView:
    """The caller's team."""
    if own := own_team(track):
        return own
    raise NotFoundError(f"You are in no team of {track}")


@blueprint.post("/tracks/<track>/team/join-link")
@allow(Action.VIEW_TEAM)
@blueprint.output(JoinLink, 201)
def join_link(track: str) -> JoinLink:
    """Make a link by which others join the caller's team. The earlier one stops working."""
    return JoinLink(url=links.address(public_root(), links.join_link(context(), track)))


def own_team(track: str) -> teams.TeamView | None:
    if standing().team_id is None:
        return None
    return next((each for each in teams.list_teams(context(), track) if each.id == standing().team_id), None)
