"""The SMART collections (Cranfield, CACM, CISI, MED, ADI, OHSUMED): `.I 1`, then `.T`, `.W` and other sections."""

import re
from collections.abc import Iterator

from campaign.formats.documents.record import DocumentText, Flaw, Found, Layout, ReadOptions, last_match, sections
from campaign.formats.documents.roles import arrange
from campaign.formats.keyed import smart_fields
from campaign.formats.text import plain_line_ends

# Looking behind for the line's start is ten times as fast as beginning with ^.
_START = re.compile(rb"\.I(?<![^\n]\.I)(?![^ \t\r\n])([^\n]*)")
_NOT_WORDS = re.compile(rb"\A[^\n]*|\n\.X\s[^.]*(?=\n\.|\Z)|\n\.[A-Z](?!\S)")


def recognise(head: bytes, options: ReadOptions, encoding: str) -> Layout | None:
    return Layout("smart", encoding, options.id_field or "") if _START.match(head.lstrip(b"\r\n")) else None


def last_start(data: bytes, layout: Layout) -> int:
    return last_match(_START, data[: data.rfind(b"\n") + 1])


def split(data: bytes, layout: Layout) -> Iterator[Found | Flaw]:
    # OHSUMED's qrels name a document by its `.U` section.
    section = re.compile(rb"\n\.%s[ \t\r]*\n([^\n]*)" % re.escape(layout.id_field.lstrip(".").upper().encode()))
    for start, end in sections(_START, data):
        raw = data[start.start() : end].rstrip()
        found = section.search(raw) if layout.id_field else start
        yield start.start(), found[1].decode(layout.encoding, "surrogateescape").strip() if found else "", raw


def words(raw: bytes, layout: Layout) -> bytes:
    return _NOT_WORDS.sub(b" ", raw)


def display(raw: bytes, layout: Layout) -> DocumentText:
    body = plain_line_ends(raw.decode(layout.encoding, "replace")).partition("\n")[2]
    # The citation vectors are rows of numbers, not for reading.
    return arrange((field for field in smart_fields(body) if field[0] != "references"), wrapped=True)
