"""WARC 0.18 (ClueWeb09) and 1.x (ClueWeb12, Common Crawl and its WET text)."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from campaign.formats.documents.html_text import page_text, page_words
from campaign.formats.documents.record import MAX_DOCUMENT_BYTES, DocumentText, Flaw, Found, Layout, ReadOptions

_START = re.compile(rb"WARC/\d\.\d+\r?\n(?=[\w-]++:)", re.IGNORECASE)
_NEXT = re.compile(rb"\s*+(?=WARC/\d|\Z)")
# The header ends at the first blank line after its length: some URLs in ClueWeb09 hold a blank line themselves.
_HEADER_END = re.compile(rb"\nContent-Length:[ \t]*(\d{1,15})[ \t]*\r?\n(?:[^\r\n]++\r?\n){0,99}\r?\n", re.IGNORECASE)
_FIELD = re.compile(rb"^([\w-]+):[ \t]*([^\r\n]*)", re.MULTILINE)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_DOCUMENT_TYPES = ("response", "resource", "conversion")
_ID_FIELDS = ("warc-trec-id", "warc-record-id")


def recognise(head: bytes, options: ReadOptions, encoding: str) -> Layout | None:
    return Layout("warc", encoding, (options.id_field or "").lower()) if _START.match(head.lstrip()) else None


def last_start(data: bytes, layout: Layout) -> int:
    return max((start for start, *_ in _spans(data)), default=0)


def split(data: bytes, layout: Layout) -> Iterator[Found | Flaw]:
    for start, end, whole, misstated in _spans(data):
        raw = data[start:end]
        fields, _ = _header(raw)
        if not whole:
            cause = "This WARC record is cut short, or has no Content-Length"
            yield Flaw(start, cause, "Copy the file again").covering(raw)
            continue
        if misstated:
            yield Flaw(start, "This record's Content-Length is wrong, so it was read up to the next", broken=False)
        if fields.get("warc-type", "response") in _DOCUMENT_TYPES:
            names = [layout.id_field] if layout.id_field else _ID_FIELDS
            yield start, next((fields[name].strip("<>") for name in names if name in fields), ""), raw


def words(raw: bytes, layout: Layout) -> bytes:
    return page_words(_page(raw)[0])


def display(raw: bytes, layout: Layout) -> DocumentText:
    return page_text(*_page(raw), _header(raw)[0].get("warc-target-uri", "").strip("<>"), layout.encoding)


def _spans(data: bytes) -> Iterator[tuple[int, int, bool, bool]]:
    """Each record's start and end, whether it is whole, and whether a length that should be right is not."""
    record = _START.search(data)
    while record:
        following = _START.search(data, record.end())
        header = _HEADER_END.search(data, record.start(), following.start() if following else len(data))
        end = header.end() + int(header[1]) if header else 0
        # ClueWeb09's lengths are often wrong, so there, and after any wrong length, the next header ends a record.
        trusted = header is not None and not record[0].startswith(b"WARC/0")
        misstated = trusted and not _NEXT.match(data, end)
        if trusted and not misstated:
            following = _START.search(data, end)
        else:
            end = following.start() if following else len(data)
        yield record.start(), end, header is not None and end <= len(data), misstated
        record = following


def _header(raw: bytes) -> tuple[dict[str, str], int]:
    end = found.end() if (found := _HEADER_END.search(raw)) else 0
    fields = _FIELD.findall(raw, 0, end)
    return {name.decode().lower(): value.decode(errors="replace").strip() for name, value in fields}, end


def _page(raw: bytes) -> tuple[bytes, bytes]:
    """A record's page, and the headers that describe it."""
    start = _header(raw)[1]
    blank = _BLANK_LINE.search(raw, start) if raw.startswith(b"HTTP/", start) else None
    if not blank:
        return raw[start:], raw[:start]
    page, headers = raw[blank.end() :], raw[start : blank.start()]
    if re.search(rb"(?i)\ntransfer-encoding: *chunked", headers):
        page = re.sub(rb"(?:\A|\r\n)[0-9a-fA-F]{1,8}\r\n", b"", page)
    if page.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            page = zlib.decompressobj(wbits=31).decompress(page, MAX_DOCUMENT_BYTES)
    return page, headers
