"""Released scores and qrels."""

from datetime import datetime
from typing import Any

from flask import Response
from pydantic import BaseModel, ConfigDict, Field

from campaign.reports.results import downloads, exhibits
from campaign.services.permissions import Action
from campaign.services.results import details, releases
from campaign.services.results.leaderboard import leaderboard
from campaign.services.results.views import open_qrels, open_results
from campaign.web.access import allow, context
from campaign.web.api import api_blueprint
from campaign.web.forms import download

blueprint = api_blueprint("results")


class Which(BaseModel):
    release: str | None = Field(
        None,
        description="A number or `latest`; for organisers also `current`, which they get while there is no release",
    )


class ResultsQuery(Which):
    measure: str | None = Field(None, description="Rank by this measure, and not by the track's first")
    per_topic: bool = Field(False, description="Give each topic's scores too")


class Release(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    number: int
    created_at: datetime
    public_at: datetime | None
    note: str
    sha256: str


class Releases(BaseModel):
    releases: list[Release]


class RunResult(BaseModel):
    run: str
    team: str
    rank: int | None = Field(description="None for an unofficial run, and until the caller may see all runs")
    scores: dict[str, float]
    interval: list[float] | None = Field(description="The 95% confidence interval of the ranking measure")
    groups: str | None = Field(description="Runs that share a group cannot be told apart; `G1-G3` is groups 1, 2 and 3")
    official: bool
    pooled: bool
    insider: bool = Field(description="Whether an organiser or assessor was in the team")
    answers: dict[str, Any]


class TopicResult(BaseModel):
    topic: str
    measure: str
    best: float
    median: float
    worst: float


class Score(BaseModel):
    run: str
    topic: str
    measure: str
    value: float


class TrackResults(BaseModel):
    track: str
    release: Release | None
    measure: str
    model_labelled_sources: list[str]
    runs: list[RunResult]
    topics: list[TopicResult]
    scores: list[Score] = Field(description="Topic `all` is the summary")


def _file(media_type: str, description: str) -> dict[int, Any]:
    return {200: {"description": description, "content": {media_type: {}}}}


@blueprint.get("/tracks/<track>/results")
@allow(Action.VIEW_RELEASE)
@blueprint.input(ResultsQuery, location="query")
@blueprint.output(TrackResults)
def results(track: str, query_data: ResultsQuery) -> TrackResults:
    """The scores that the caller may see: their team's, or everyone's once public."""
    found = open_results(context(), track, query_data.release)
    board = leaderboard(found, query_data.measure)
    runs = [
        RunResult(
            run=row.run.tag,
            rank=row.rank,
            scores=row.scores,
            interval=[row.low, row.high] if len(found.topics) > 1 else None,
            groups=row.group_names,
            **{name: getattr(row.run, name) for name in ("team", "official", "pooled", "insider", "answers")},
        )
        for row in board.rows
    ]
    return TrackResults(
        track=track,
        release=Release.model_validate(found.release) if found.release else None,
        measure=board.measure,
        model_labelled_sources=found.facts.model_sources,
        runs=runs,
        topics=[TopicResult(**row) for row in exhibits.records(details.all_spreads(found))],
        scores=[Score(**row) for row in exhibits.records(details.all_scores(found, per_topic=query_data.per_topic))],
    )


@blueprint.get("/tracks/<track>/qrels")
@allow(Action.VIEW_RELEASE)
@blueprint.input(Which, location="query")
@blueprint.doc(responses=_file("text/plain", "Lines of topic, 0, document and grade"))
def qrels(track: str, query_data: Which) -> Response:
    """The released judgments in TREC's form."""
    return download(downloads.qrels_file(open_qrels(context(), track, query_data.release)), f"{track}-qrels.txt")


@blueprint.get("/tracks/<track>/releases")
@allow(Action.VIEW_RELEASE)
@blueprint.output(Releases)
def list_releases(track: str) -> Releases:
    """The releases that the caller may read, oldest first."""
    return Releases(releases=[Release.model_validate(each) for each in releases.list_releases(context(), track)])


@blueprint.get("/tracks/<track>/team.zip")
@allow(Action.VIEW_RELEASE)
@blueprint.input(Which, location="query")
@blueprint.doc(responses=_file("application/zip", "The team's runs and scores, the qrels and the trec_eval commands"))
def team_zip(track: str, query_data: Which) -> Response:
    """The zip of the caller's team."""
    content = downloads.team_zip(open_results(context(), track, query_data.release))
    return download(content, f"{track}-team.zip", "application/zip")
