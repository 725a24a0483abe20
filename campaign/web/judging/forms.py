"""Reading the organiser's judging forms. The services check the values; this only gives them their types."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError
from werkzeug.datastructures import MultiDict

from campaign.errors import InputError, Problem

Whole = Annotated[int, Field(gt=-(2**31), lt=2**31)]
# Typed as a percentage.
Share = Annotated[float, Field(ge=0, le=100), AfterValidator(lambda percent: percent / 100)]
Ids = Annotated[list[str], BeforeValidator(lambda typed: typed.replace(",", " ").split())]


class Form(BaseModel):
    @classmethod
    def read(cls, values: MultiDict[str, str]) -> Self:
        """An empty box stands for the default."""
        given: dict[str, Any] = {name: text.strip() for name, text in values.items() if text.strip()}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            causes = (f"{str(each['loc'][0]).replace('_', ' ').capitalize()}: {each['msg']}" for each in error.errors())
            raise InputError.of(Problem("form", cause) for cause in causes) from error
