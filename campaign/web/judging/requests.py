"""What every request of an assessor's has in common."""

from typing import Annotated

from flask import request
from pydantic import BaseModel, ConfigDict, Field
from werkzeug.exceptions import Unauthorized

from campaign.web.access import signed_in

# PostgreSQL cannot store or compare a NUL.
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Pair(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    topic: Text
    document: Text


def require_same_person() -> None:
    """A page that is still open after someone else has signed in must neither read nor save as them."""
    if request.headers.get("X-Assessor") not in (None, str(signed_in().id)):
        raise Unauthorized("Someone else has signed in since this page was opened.")
