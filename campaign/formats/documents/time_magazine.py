"""The TIME collection: `*TEXT 017 01/04/63 PAGE 020`, then the article with every second line blank."""

import re
from collections.abc import Iterator

from campaign.formats.documents.record import DocumentText, Flaw, Found, Layout, ReadOptions, last_match, sections
from campaign.formats.documents.roles import arrange

_START = re.compile(rb"^\*TEXT[ \t]+(\S*)", re.MULTILINE)


def recognise(head: bytes, options: ReadOptions, encoding: str) -> Layout | None:
    return Layout("time", encoding, options.id_field or "") if _START.match(head.lstrip(b"\r\n")) else None


def last_start(data: bytes, layout: Layout) -> int:
    return last_match(_START, data)


def split(data: bytes, layout: Layout) -> Iterator[Found | Flaw]:
    for start, end in sections(_START, data):
        raw = data[start.start() : end].rstrip(b" \t\r\n\x1a").removesuffix(b"*STOP").rstrip()
        yield start.start(), start[1].decode(layout.encoding, "surrogateescape"), raw


def words(raw: bytes, layout: Layout) -> bytes:
    return raw.partition(b"\n")[2]


def display(raw: bytes, layout: Layout) -> DocumentText:
    heading, _, article = raw.decode(layout.encoding, "replace").partition("\n")
    return arrange([("source", " ".join(heading.split()[2:])), ("text", " ".join(article.split()))], wrapped=False)
