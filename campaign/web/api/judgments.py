"""Saving an assessor's judgments."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, Strict

from campaign.services import judgments
from campaign.services.permissions import Action
from campaign.web.access import allow, context
from campaign.web.api import api_blueprint
from campaign.web.judging.requests import Pair, Text, require_same_person

blueprint = api_blueprint("judgments")
blueprint.before_request(require_same_person)


class Delivery(Pair):
    key: Text | None = Field(None, description="A name for this save, such as a UUID: a retry with it counts once")
    order: int | None = Field(
        None, description="When it was made, in milliseconds since 1970: a late retry never overwrites a later grade"
    )


class Judgment(Delivery):
    grade: Annotated[int, Strict()] | None = Field(None, description="One of the track's grades")
    cannot_judge: bool = Field(False, description="Instead of a grade: the pair goes to someone else")
    note: Text | None = Field(None, description="Left as it was unless given")
    passages: list[Text] | None = Field(None, description="What makes it relevant; left as they were unless given")
    seconds: float | None = Field(None, description="The time spent on the document")


class Saved(BaseModel):
    """What now stands as the caller's judgment of the pair."""

    model_config = ConfigDict(from_attributes=True)

    status: judgments.Status = Field(description="`repeated`: it had arrived before; `superseded`: a later one had")
    topic: str
    document: str
    grade: int | None
    cannot_judge: bool
    order: int


@blueprint.post("/tracks/<track>/judgments")
@allow(Action.JUDGE, by_service=True)
@blueprint.input(Judgment)
@blueprint.output(Saved)
def judge(track: str, json_data: Judgment) -> Saved:
    """Grade a pair that is assigned to the caller.

    The answer comes only once the judgment is on disk. The caller's latest grade of a pair counts.
    """
    return Saved.model_validate(judgments.record(context(), track, **json_data.model_dump()))


@blueprint.post("/tracks/<track>/judgments/undo")
@allow(Action.JUDGE, by_service=True)
@blueprint.input(Delivery)
@blueprint.output(Saved)
def undo(track: str, json_data: Delivery) -> Saved:
    """Take back the caller's last judgment of a pair, so that what they had said before stands again."""
    return Saved.model_validate(judgments.undo(context(), track, **json_data.model_dump()))
