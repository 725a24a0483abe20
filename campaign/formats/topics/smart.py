"""Queries of the SMART collections (`.I 1`, `.W`) and of the TIME collection (`*FIND 1`)."""

import re
from collections.abc import Iterator

from campaign.formats.keyed import smart_fields
from campaign.formats.topics.record import Topic, assemble

_START = re.compile(r"^(?:\.I|\*FIND)(?:[ \t]+(.*))?$", re.MULTILINE)


def recognises(text: str) -> bool:
    return bool(_START.match(text.lstrip()))


def read(text: str) -> Iterator[Topic]:
    before, *parts = _START.split(re.sub(r"(?m)^\*STOP[ \t]*$", "", text.lstrip(" \t")))
    line = 1 + before.count("\n")
    for topic_id, body in zip(parts[::2], parts[1::2], strict=True):
        # Some copies of CACM end with an empty query 0.
        if body.strip() or (topic_id or "").strip() != "0":
            yield assemble([("id", topic_id or ""), *smart_fields(body)], line)
        line += body.count("\n")
