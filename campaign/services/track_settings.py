"""A track's settings: one model behind the commands, the forms and TOML files."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from itertools import pairwise
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from campaign.db.models.tracks import Track
from campaign.errors import InputError
from campaign.formats.streams import Source, read_bytes, source_name
from campaign.formats.text import decode
from campaign.services import deadlines
from campaign.settings import refusal

MAX_TEXT = 200_000
MAX_DEPTH = 1_000_000
MAX_GRADES = 101

# An organiser may name the usual topic fields as their file does.
_SPELLINGS = {name: name for name in ("title", "description", "narrative")} | {
    "desc": "description",
    "narr": "narrative",
}


def _listed(value: Any) -> Any:
    """A list may be typed as text: an item a line, or on one line between commas or semicolons."""
    if not isinstance(value, str):
        return value
    return [item.strip() for item in re.split(r"\n" if "\n" in value.strip() else r"[,;]", value) if item.strip()]


def _blank_is_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in ("", "none") else value


Words = Annotated[list[str], BeforeValidator(_listed), Field(max_length=200)]
Blankable = BeforeValidator(_blank_is_none)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, str_max_length=MAX_TEXT, defer_build=True)


class Grade(_Strict):
    value: int = Field(ge=-100, le=100)
    label: str = Field(default="", max_length=500)

    @field_validator("value", mode="before")
    @classmethod
    def _check_value(cls, given: Any) -> Any:
        if isinstance(given, str) and not re.fullmatch(r"[-+]?[0-9]+", given.strip()):
            raise ValueError(f"{given[:50]!r} is not a whole number. Write the scale as 0,1,2 or 0=Off topic,1=Useful")
        return given


def _typed_grades(given: Any) -> Any:
    """A scale may be typed as `0,1,2` or `0=Off topic,1=Useful`, or given as a list or a mapping."""
    if isinstance(given, str) and not re.search("[=:]", given):
        given = re.findall(r"[^\s,;]+", given)
    elif isinstance(given, str):
        # A label may hold commas, so only one that comes before a grade separates.
        given = re.split(r"\s*[,;\n]\s*(?=-?\d+\s*(?:[=:,;\r\n]|$))", given.strip().strip(",;"))
    if isinstance(given, Mapping):
        return [{"value": value, "label": label} for value, label in given.items()]
    if not isinstance(given, list | tuple):
        return given
    return [
        dict(zip(("value", "label"), re.split(r"\s*[=:]\s*", str(grade), maxsplit=1), strict=False))
        if isinstance(grade, int | str)
        else grade
        for grade in given
    ]


Grades = Annotated[list[Grade], BeforeValidator(_typed_grades)]


class _Scale(_Strict):
    grades: Grades


class Question(_Strict):
    """Asked with each run. Without choices the answer is free text."""

    key: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    label: str = Field(min_length=1, max_length=500)
    choices: Words = []
    multiple: bool = False
    required: bool = False


def _usual_questions() -> list[Question]:
    return [
        Question(key="kind", label="Is the run automatic or manual?", choices=["automatic", "manual"]),
        Question(
            key="fields",
            label="Which topic fields did it use?",
            choices=["title", "description", "narrative"],
            multiple=True,
        ),
        Question(key="description", label="Describe the run"),
    ]


class TrackSettings(_Strict):
    """A validator sees only the fields above its own, which sets their order."""

    title: str = Field("", max_length=200, description="The track's full name")
    collection: Annotated[str | None, Blankable] = Field(None, description="The collection that ids must be in")
    guidelines: str = Field("", description="What participants are to do, in Markdown")
    data_agreement: str = Field("", description="Terms that participants accept before they see topics or submit")
    relevant_from: int = Field(1, ge=1, description="The lowest grade that counts as relevant")
    grades: Grades = Field(
        [Grade(value=0), Grade(value=1)],
        validate_default=True,
        description="The scale; negative grades count as unjudged, as in trec_eval",
    )
    grade_rule: Literal["primary", "majority"] = Field("primary", description="Whose grade is the official one")
    trec_eval: int = Field(10, ge=9, le=10, description="The version of trec_eval whose numbers are reported")
    measures: list[str] = Field(
        ["map", "Rprec", "recip_rank", "P_10", "ndcg_cut_10"],
        min_length=1,
        max_length=50,
        description="The official measures; the first ranks the runs",
    )
    topic_fields: Words = Field(
        ["title", "description", "narrative"], description="The topic fields that participants see before a release"
    )
    questions: list[Question] = Field(default_factory=_usual_questions, max_length=50, description="Asked of each run")
    max_depth: int = Field(1000, ge=1, le=MAX_DEPTH, description="The most documents that a run may give a topic")
    max_runs: Annotated[int | None, Blankable] = Field(None, ge=1, le=10**6, description="The most runs of one team")
    pool_depth: int = Field(100, ge=1, le=MAX_DEPTH, description="The planned pool depth; ties across it are warned of")
    timezone: str = Field("UTC", description="The deadline's zone, such as UTC, AoE or Europe/Paris")
    deadline: datetime | None = Field(None, description="When submissions end; a date means the end of that day")
    open_registration: bool = Field(False, description="Whether anyone may ask to take part")
    public_runs: bool = Field(False, description="Whether run files submitted from now on go public with the results")

    @field_validator("grades")
    @classmethod
    def _check_grades(cls, given: list[Grade], info: ValidationInfo) -> list[Grade]:
        grades = sorted(given, key=lambda grade: grade.value)
        values, relevant_from = [grade.value for grade in grades], info.data.get("relevant_from", 1)
        if not 2 <= len(values) <= MAX_GRADES or any(low == high for low, high in pairwise(values)):
            raise ValueError(f"Give 2 to {MAX_GRADES} different grades, such as 0,1,2")
        if values[-1] < relevant_from:
            raise ValueError(f"No grade reaches {relevant_from}, from which a document is relevant")
        usual = usual_labels(values, relevant_from)
        return [Grade(value=grade.value, label=grade.label or usual[grade.value]) for grade in grades]

    @field_validator("measures", mode="before")
    @classmethod
    def _read_measures(cls, given: Any) -> Any:
        # In `P.5,10` and `AP(rel=2,judged_only=True)` the comma is part of the name.
        return re.split(r"[\s;]+|,\s*(?=[A-Za-z]|11pt)(?![^(]*\))", given.strip()) if isinstance(given, str) else given

    @field_validator("measures")
    @classmethod
    def _tidy_measures(cls, given: list[str]) -> list[str]:
        return list(dict.fromkeys(name.rstrip(",") for name in given))

    @field_validator("topic_fields")
    @classmethod
    def _spell_fields(cls, given: list[str]) -> list[str]:
        return list(dict.fromkeys(_SPELLINGS.get(name.lower(), name) for name in given))

    @field_validator("questions")
    @classmethod
    def _check_questions(cls, given: list[Question]) -> list[Question]:
        if len({question.key for question in given}) < len(given):
            raise ValueError("Two questions have the same key")
        return given

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, given: str) -> str:
        with _as_value_error():
            return deadlines.zone_name(given)

    @field_validator("deadline", mode="before")
    @classmethod
    def _read_deadline(cls, given: Any, info: ValidationInfo) -> datetime | None:
        if _blank_is_none(given) is None:
            return None
        with _as_value_error():
            return deadlines.parse(given if isinstance(given, date) else str(given), info.data.get("timezone", "UTC"))


@contextmanager
def _as_value_error() -> Iterator[None]:
    """Pydantic collects only ValueErrors, and a form should show all its problems at once."""
    try:
        yield
    except InputError as error:
        raise ValueError(str(error)) from error


def usual_labels(values: list[int], relevant_from: int) -> dict[int, str]:
    """Labels for a scale whose organiser gave none."""
    relevant = [value for value in values if value >= relevant_from]
    below = [value for value in values if 0 <= value < relevant_from]
    labels = {value: "Junk" if value < 0 else f"Grade {value}" for value in values}
    labels.update(zip(below, ("Not relevant", "Related"), strict=False))
    if len(relevant) <= 3:
        labels.update(zip(relevant, ("Relevant", "Highly relevant", "Perfectly relevant"), strict=False))
    return labels


def validated(given: Mapping[str, Any]) -> TrackSettings:
    """Settings from typed or parsed values; each problem's kind is the setting's name."""
    try:
        return TrackSettings.model_validate(given)
    except ValidationError as error:
        raise refusal(error) from error


def given_grades(given: Any) -> list[Grade]:
    """A typed scale as it stands, before the usual labels fill its gaps."""
    try:
        return _Scale.model_validate({"grades": given}).grades
    except ValidationError as error:
        raise refusal(error) from error


def settings_of(track: Track) -> dict[str, Any]:
    """A track's settings as JSON values that `validated` reads back; the deadline is text in the track's zone."""
    return {name: getattr(track, name) for name in TrackSettings.model_fields} | {
        "collection": track.collection and track.collection.name,
        "deadline": track.deadline and deadlines.typed(track.deadline, track.timezone),
    }


def to_toml(settings: Mapping[str, Any]) -> str:
    return tomli_w.dumps({name: value for name, value in settings.items() if value is not None}, multiline_strings=True)


def from_toml(source: Source) -> dict[str, Any]:
    """The settings that a file names. They are checked once they are merged with the rest."""
    name = source_name(source)
    try:
        return tomllib.loads(decode(read_bytes(source, 10 * MAX_TEXT), name))
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"This is not TOML: {error}", "`campaign track export` prints an example", name) from error
