"""A submitter's answers to the track's questions."""

from collections.abc import Iterator, Mapping
from typing import Any

from campaign.db.models.tracks import Track
from campaign.errors import Problem, sample

LONGEST = 10_000


def tidied(track: Track, given: Mapping[str, Any]) -> dict[str, Any]:
    """The answers as stored: text, or a list where several choices are allowed. Blank ones are left out."""
    answers = {}
    for question in track.questions:
        if values := _values(question, given.get(question["key"])):
            answers[question["key"]] = values if question["multiple"] else values[0]
    return answers


def problems(track: Track, given: Mapping[str, Any]) -> Iterator[Problem]:
    keys = [question["key"] for question in track.questions]
    for key in given:
        if key not in keys:
            yield Problem("answer", f"The track asks no question {key!r}", f"It asks {sample(keys, 50) or 'none'}")
    for question in track.questions:
        values, choices = _values(question, given.get(question["key"])), question["choices"]
        asked = f"the question {question['key']} ({question['label']})"
        options = f"Choose from {', '.join(choices)}" if choices else "Answer it"
        if question["required"] and not values:
            yield Problem("answer", f"There is no answer to {asked}", options)
        elif len(values) > 1 and not question["multiple"]:
            yield Problem("answer", f"There are several answers to {asked}", "Give one")
        elif sum(map(len, values)) > LONGEST:
            yield Problem("answer", f"The answer to {asked} is too long", f"Keep it under {LONGEST:,} characters")
        elif choices and (wrong := [repr(value[:100]) for value in values if value not in choices]):
            yield Problem("answer", f"{sample(wrong)} is no answer to {asked}", options)


def _values(question: Mapping[str, Any], given: Any) -> list[str]:
    spelling = {choice.casefold(): choice for choice in question["choices"]}
    if not isinstance(given, list | tuple):
        text = "" if given is None else str(given)
        several = question["multiple"] and text.strip().casefold() not in spelling
        given = text.split(",") if several else [text]
    values = (str(value).strip() for value in given)
    return list(dict.fromkeys(spelling.get(value.casefold(), value) for value in values if value))
