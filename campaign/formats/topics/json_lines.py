"""Topics as JSON: an object a line, a list of objects, or one object from ids to topics."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from campaign.errors import InputError
from campaign.formats.keyed import field_name, json_fields, json_text
from campaign.formats.topics.record import ID_NAMES, Topic, assemble

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_VALUE_START = re.compile(r"\S")


def recognises(text: str) -> bool:
    return bool(re.match(r"\s*(?:\{|\[\s*\{)", text))


def read(text: str) -> Iterator[Topic]:
    # Numbers stay the text that they are, so that an id of 1.10 is not 1.1.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_object)
    line, counted_to, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        line, counted_to = line + text.count("\n", counted_to, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, start.start())
            if _NUL.search(orjson.dumps(value)):  # orjson also refuses half a surrogate pair
                raise ValueError("it holds a NUL character")
            whole_file = not _VALUE_START.search(text, end) and not text[: start.start()].strip()
            for record in _records(value, whole_file):
                yield assemble(_fields(record), line)
        except json.JSONDecodeError as error:
            raise InputError(f"This is not valid JSON ({error.msg})", "Correct it", line=error.lineno) from error
        except (RecursionError, TypeError, ValueError) as error:
            raise InputError(f"This JSON cannot be read as topics ({error})", "Correct it", line=line) from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("an object has the same key twice")
    return record


def _records(value: Any, whole_file: bool) -> list[dict[str, Any]]:
    if whole_file and isinstance(value, dict):
        for key in ("topics", "queries", "questions"):
            if isinstance(value.get(key), list) and not any(field_name(name) in ID_NAMES for name in value):
                return _records(value[key], False)
        if all(re.search(r"\d", key) for key in value):
            return [{"id": key} | (each if isinstance(each, dict) else {"title": each}) for key, each in value.items()]
    records = value if isinstance(value, list) else [value]
    if not all(isinstance(record, dict) for record in records):
        raise ValueError("each topic must be an object")
    return records


def _fields(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if isinstance(subtopics := record.get("subtopics"), list):
        record = {key: value for key, value in record.items() if key != "subtopics"}
        record |= {f"subtopic_{number}": json_text(each) for number, each in enumerate(subtopics, 1)}
    if isinstance(versions := record.get("topics"), list) and all(isinstance(each, dict) for each in versions):
        # NeuCLIR lists a topic's translations after its original wording.
        yield from (field for version in versions for field in json_fields(version))
        record = {key: value for key, value in record.items() if key != "topics"}
    yield from json_fields(record)
